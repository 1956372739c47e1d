"""Where `Scratch.steps` holds the address of each kernel that other kernels call.

Numba would optimise a subkernel again in every function above it. A step is compiled once, and can
be compiled beside the others. Its arguments must have exactly the types that `linking` lists.
"""

(
    MAKE_MOVE,
    PROPOSE,
    GROW_RULE,
    POLISH,
    PLACE_RULE,
    LIST_CHANGES,
    FILL_HISTOGRAM,
    CHOOSE_CANDIDATE,
    CHOOSE_ALL,
) = range(N_STEPS := 9)
