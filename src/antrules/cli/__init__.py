"""The command line. Each command is the function `cli.<name>.<name>`, imported only when used."""

import atexit
import errno
import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from antrules.cli.console import note
from antrules.cli.streams import discard_unwritten, open_streams
from antrules.errors import AntrulesError, did_you_mean

COMMANDS = {
    "demo": "Mine two real tables. Needs no file.",
    "inspect": "Show how a file is read, and what each column holds.",
    "fit": "Learn rules from a table.",
    "predict": "Add a model's predictions to a table.",
    "evaluate": "Cross-validate a learner.",
    "compare": "Compare learners on the same folds.",
    "sweep": "Cross-validate a learner over one parameter's values.",
    "curve": "Show quality against the size of the model.",
    "alternatives": "Find models that are as good with other columns, or fairer.",
    "segments": "Find a few short rules, each with a high rate by itself.",
    "reproduce": "Repeat the published experiments.",
    "check": "Test each rule of a model against data.",
    "refit": "Renew a model's counts from data.",
    "edit": "Change a model on a page, and see at once what it costs.",
    "diff": "Show what differs between two models.",
    "explain": "Say why a row gets its prediction.",
    "report": "Write one HTML page about a model.",
    "export": "Write a model as SQL, PMML, Python, a workbook or a calculator.",
    "compile": "Compile the learners now, so that no fit has to wait.",
}
_HELP = """\
Usage: antrules COMMAND [ARGS]...

  Short, readable IF-THEN rule lists from tables, found by ant colonies.

Options:
  --version  Show the version and exit.
  --help     Show this message and exit. Every command has its own.

Commands:
""" + "\n".join(f"  {name:<14}{summary}" for name, summary in COMMANDS.items())


def main(args: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and return its exit status."""
    if args is not None:
        return _status_of(list(args))
    _prepare_process()
    try:
        return _status_of(sys.argv[1:])
    finally:
        # Python would wait at exit for a study's workers, even for those that are still starting.
        if (module := sys.modules.get("antrules.experiments.workers")) and module.Workers.current:
            module.Workers.current.end()


def _status_of(args: list[str]) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"Note: {message}")
            status = _dispatch(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except AntrulesError as error:
        note(f"Error: {error}")
    except MemoryError:
        note("Error: Out of memory. Use fewer rows or columns, or a larger machine.")
    except OSError as error:
        discard_unwritten()
        if error.errno != errno.EPIPE:  # a reader such as `head` has seen enough
            where = f"{error.filename}: " if error.filename else ""
            note(f"Error: {where}{error.strerror or error}")
    return 1


def _prepare_process() -> None:
    # Garbage collection among the libraries' objects, as they load and again at exit, would take
    # a third of a small fit's time.
    gc.set_threshold(700_000)
    atexit.register(gc.freeze)
    open_streams()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # lets half-written drafts be removed


def _dispatch(args: list[str]) -> int:
    name = args[0] if args else "--help"
    if name in ("--help", "-h"):
        print(_HELP)
    elif name == "--version":
        from importlib.metadata import version

        print(f"antrules {version('antrules')}")
    elif name in COMMANDS:
        from antrules.cli.running import run

        return run(getattr(import_module(f"antrules.cli.{name}"), name), args[1:])
    else:
        hint = did_you_mean(name, COMMANDS) or " See antrules --help."
        note(f"Error: There is no command {name!r}.{hint}")
        return 2
    return 0
