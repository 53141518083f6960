"""How the compiled loop holds a run."""

import numpy as np

CAPACITY = 4_096  # Parameters,
TAPE_CAPACITY = 1_024  # and operations of a formula, for which there is room on the stack.
AHEAD = 48  # How many examples early a narrow row is fetched. Wider ones take longer to use.
PACKS = (1, 2, 4, 8, 16, 32, 64)  # For up to each number of features, SGD has a loop of its own.

# Its state is a table with a column for each parameter, and these rows.
THETA = 0
TOTAL = 1  # The sum of the gradients of the examples read since the last step.
GRADIENT = 2  # Their mean, with the L2 penalty's, on its way to a rule.
AVERAGE = 3
L2, L1 = 4, 5  # Each parameter's penalty strength.
MEMORY = 6  # From here on, the rule's own. SAGA's table has a row for each example.

# Its marks are a table with a column for each point of the trace, and these rows.
STEP = 0
PROBED = 1  # The examples that the rule had read for itself by then.

# Its record has the plan and the counters.
RUN = np.dtype(
    [
        ("batch", "i8"),
        ("order", "i8"),
        ("order_key", "u8"),
        ("epoch_rows", "i8"),
        ("rate", "f8"),
        ("random_rate", "?"),
        ("rate_key", "u8"),
        ("warmup", "i8"),
        ("model", "i8"),  # The addresses of plug-ins. A linear model needs none,
        ("schedule", "i8"),  # and nor does a constant rate,
        ("rule", "i8"),  # or plain descent with no L1 penalty and no average.
        ("weight", "f8"),  # Of the loss.
        ("average_from", "i8"),
        ("steps", "i8"),
        ("pause", "i8"),  # The step at which to hand back to Python.
        ("tolerance", "f8"),
        ("escape", "f8"),
        # The rest changes as it goes.
        ("status", "i8"),
        ("step", "i8"),
        ("probed", "i8"),
        ("epoch", "i8"),
        ("block", "i8"),
        ("span", "i8"),  # How many examples to read from this block.
        ("arranged", "?"),  # Whether `places` is ready for this epoch and block.
        ("half", "i8"),  # Where they begin. While the loop `deals` the next epoch's into the
        ("deals", "?"),  # other half of `places`,
        ("dealt", "i8"),  # this is how far it has got.
        ("at", "i8"),  # Examples read in this block,
        ("read", "i8"),  # in this epoch,
        ("filled", "i8"),  # and in this batch.
        ("longest", "f8"),  # The largest ‖Δθ‖² in this epoch.
        ("marked", "i8"),  # How many points its trace has.
    ],
    align=True,
)
