from antrules.frames.usefulness import why_useless

__all__ = ["why_useless"]
