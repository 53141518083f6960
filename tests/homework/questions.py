"""Public questions and bug reports about gradient descent, each restated on our own data.

Some are about libraries or slides, and are restated as the same fault in a student's loop.
Each keeps its fault, and its author's way of printing where the report shows one. Where an author
printed only the end, that line is printed after every step. The causes are model-labelled.
`python -m tests.homework.questions` prints how each is marked.
"""

from dataclasses import dataclass, field

import numpy as np

from descent_lab import operations
from descent_lab.lab import Lab

rng = np.random.default_rng(11)
x = rng.uniform(0.5, 4, 15).round(2)
y = (1 + 2 * x + rng.normal(0, 0.5, 15)).round(2)
labels = 1.0 * (x + rng.normal(0, 1, 15) > 2.2)
X, M, RATE = np.c_[np.ones(15), x], 15, 0.02
WIDE = np.c_[np.ones(15), 60 * x]
RIDGE = {"penalty": {"kind": "l2", "strength": 0.5}, "standardize": False}
LOGISTIC = {"model": {"kind": "logistic"}, "standardize": False}
MSE, ADAM, MOMENTUM = {"cost": "mse"}, {"rule": {"kind": "adam"}}, {"rule": {"kind": "momentum"}}
RANDOM = (0.4967, -0.1383)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def grad(t, rows=X, target=y, link=lambda z: z):
    return rows.T @ (link(rows @ t) - target) / len(target)


def cost(t, rows=X):
    return np.mean((rows @ t - y) ** 2) / 2


def by(gradient, rate=RATE):
    return lambda t, k: t - rate * gradient(t)


def array(i, t):
    return str(t)


def column(i, t):
    return str(t[:, None])


def octave(i, t):
    return f"theta =\n\n   {t[0]:.5g}\n   {t[1]:.5g}\n"


@dataclass
class Question:
    source: str
    causes: str  # Any of these is right. "diverges" and "crawls" are advice on right steps.
    step: object  # From θ, and a dict that lasts and holds `t`, to the next θ.
    show: object = array
    task: dict = field(default_factory=dict)
    optimizer: dict = field(default_factory=dict)
    start: tuple = (0.0, 0.0)
    x: object = None
    steps: int = 20

    def request(self):
        theta, kept, lines = np.array(self.start), {"m": 0, "v": 0}, []
        with np.errstate(all="ignore"):
            for i in range(self.steps):
                kept["t"] = i + 1
                theta = self.step(theta, kept)
                lines.append(self.show(i, theta))
        target = labels if self.task.get("model") == LOGISTIC["model"] else y
        data = {
            "kind": "inline",
            "x": (x if self.x is None else self.x).tolist(),
            "y": target.tolist(),
        }
        usual = {"learning_rate": RATE, "steps": max(self.steps, 100), "order": "as_given"}
        experiment = {"data": data, "optimizers": [usual | self.optimizer], **self.task}
        return {"experiment": experiment, "iterates": "\n".join(filter(None, lines))}

    def outcome(self, marked):
        said = marked["causes"] or [
            w for w in ("diverges", "crawls") if w in (marked["advice"] or "")
        ]
        if not said:
            return "called right" if marked["correct"] else "unnamed"
        return "named" if set(said) <= set(self.causes.split()) else "false hint"


def in_turn(t, k):
    t = t.copy()
    for j in range(2):
        t[j] -= RATE * grad(t)[j]
    return t


def by_row(rate):
    def step(t, k):
        for row, target in zip(X, y, strict=True):
            t = t - rate * (row @ t - target) * row
        return t

    return step


def piled_stale(t, k):
    k["m"] = k["m"] + RATE * grad(np.zeros(2))
    return t - k["m"]


def adam(b1=0.9, b2=0.999, fix=np.divide, lag=0, forget=False):
    def step(t, k):
        g, n = grad(t), k["t"] - lag
        k["m"] = (0 if forget else b1 * k["m"]) + (1 - b1) * g
        k["v"] = b2 * k["v"] + (1 - b2) * g**2
        return t - RATE * fix(k["m"], 1 - b1**n) / (np.sqrt(fix(k["v"], 1 - b2**n)) + 1e-8)

    return step


def uphill_velocity(t, k):
    k["v"] = 0.9 * k["v"] + RATE * grad(t)
    return t + 0.9 * k["v"] - RATE * grad(t)


def half_reset(t, k):
    g = k["m"] + grad(t)
    k["m"], k["v"] = g * [0, 1], k["v"] + g**2
    return t - RATE * g / (np.sqrt(k["v"]) + 1e-8)


def twice_updated(t, k):
    g = grad(t)
    return t * (1 - RATE * 0.5) - RATE * g * [2, 1]


def cost_as_gradient(t, k):
    losses = -labels * np.log(sigmoid(x)) - (1 - labels) * np.log(1 - sigmoid(x))
    return t - RATE * (t - RATE * losses @ X / M)


def scaled(v):
    return (v - v.mean()) / v.std(ddof=1)


def every_50(i, t):
    return (i + 1) % 50 == 0 and f"Epoch: {i + 1:04} cost= {cost(t):.9f} W= {t[1]:g} b= {t[0]:g}"


def index_for_intercept(t, k):
    return t - RATE * 2 * X.T @ (np.arange(M) + t[1] * x - y) / M


def batch_of(t, k):
    return grad(t, *(np.split(v, 3)[(k["t"] - 1) % 3] for v in (X, y)))


def unreset(gradient, every=None):
    def step(t, k):
        k["m"] = gradient(t, k) + (0 if every and k["t"] % every == 1 else k["m"])
        return t - RATE * k["m"]

    return step


def corrected(first, second, in_place=False):
    def step(t, k):
        k["m"], k["v"] = 0.9 * k["m"] + 0.1 * grad(t), 0.999 * k["v"] + 0.001 * grad(t) ** 2
        m, v = k["m"] / first(k["t"]), k["v"] / second(k["t"])
        k["m"] = m if in_place else k["m"]
        return t - RATE * m / (np.sqrt(v) + 1e-8)

    return step


def too_far_ahead(t, k):
    k["m"] = 0.9 * k["m"] + 0.1 * grad(t - RATE * k["m"])
    return t - RATE * k["m"]


def slope_for_x(t, k):
    error = y[(k["t"] - 1) % M] - X[(k["t"] - 1) % M] @ t
    return t + RATE * error * np.array([1, t[1]])


def log_loss(t, rows):
    h = sigmoid(rows @ t)
    return np.sum(-labels * np.log(h) - (1 - labels) * np.log(1 - h))


SLOPE, COUNTS = {"model": {"kind": "linear", "intercept": False}, "cost": "mse"}, np.array([2, 1])


def one_row(rows, rate=RATE):
    def step(t, k):
        row = [(k["t"] - 1) % M]
        return t - rate * 2 * grad(t, rows[row], y[row])

    return step


def velocity(first=None, later=lambda v, g, n: 0.9 * v - RATE * g):
    def step(t, k):
        k["v"] = first(grad(t)) if first and k["t"] == 1 else later(k["v"], grad(t), k["t"])
        return t + k["v"]

    return step


def squares(later, first=False):
    def step(t, k):
        k["v"] = grad(t) ** 2 if first and k["t"] == 1 else later(k["v"], grad(t) ** 2)
        return t - RATE * grad(t) / (np.sqrt(k["v"]) + 1e-8)

    return step


def tensors(i, t):
    return f"W: {np.float32(t[1:])} b: {np.float32(t[:1])} loss: {2 * M * cost(t, WIDE):g}"


def after(i, t):
    return f"After {i + 1} iterations b = {t[0]}, m = {t[1]}, error = {2 * cost(t, WIDE)}"


DECAY = {"schedule": {"kind": "inverse_time", "decay": 0.1}}


# fmt: off
# The check was developed against these.
BUILT_FOR = [
    Question("stackoverflow.com/q/7783243", "diverges", by(lambda t: grad(t, WIDE)),
             lambda i, t: f"{t[1]:g}x + {t[0]:g} f(x)={t.sum():g}", x=60 * x),
    Question("stackoverflow.com/q/17784587", "wrong_mean missing_mean",
             by(lambda t: grad(t) * M / 2),
             lambda i, t: f"Iteration {i} | Cost: {cost(t):f}"),
    Question("stackoverflow.com/q/42332058", "diverges", by(lambda t: grad(t, WIDE)), octave,
             {"start": [1, 1]}, start=(1.0, 1.0), x=60 * x),
    Question("stackoverflow.com/q/26656640", "stale_gradient gradient_not_reset", piled_stale,
             lambda i, t: f"the value of cost function is : \n{cost(t):.5g}"),
    Question("stackoverflow.com/q/35249890", "crawls", by(lambda t: grad(t, WIDE), 4e-5),
             lambda i, t: f"m = {t[1]:g}, p = {t[0]:g}", {}, {"learning_rate": 4e-5}, x=60 * x),
    Question("branetheory.org/2015/10/06/gradient-descent", "wrong_sign", by(lambda t: -grad(t)),
             lambda i, t: f"{cost(t):.12g}"),
    Question("Gradient descent for linear regression (one variable) in Octave", "wrong_gradient",
             by(lambda t: np.mean(X @ t - y) * np.ones(2)), octave),
    Question("github.com/42-AI/bootcamp_machine-learning/issues/20", "factor_of_two",
             by(lambda t: 2 * grad(t)), lambda i, t: repr(t)),
    Question("github.com/kaleko/CourseraML/issues/7", "stale_gradient",
             by(lambda t: grad(0 * t)), column),
    Question("github.com/girishkuniyal/Predict-housing-prices-in-Portland/issues/1", "wrong_update",
             lambda t, k: t[0] - RATE * grad(t)),
    Question("github.com/Yorko/mlcourse.ai/issues/640", "wrong_error",
             by(lambda t: grad(t, X, labels, lambda z: sigmoid(-z))), task=LOGISTIC),
    Question("github.com/karpathy/convnetjs/pull/70", "no_bias_correction", adam(fix=np.multiply),
             optimizer=ADAM),
    Question("github.com/mila-iqia/blocks/issues/1175", "wrong_rule wrong_update", adam(0.1, 0.001),
             optimizer=ADAM),
    Question("github.com/dngfra/Restricted-Boltzmann-Machines/issues/2", "wrong_update",
             adam(forget=True), optimizer=ADAM),
    Question("github.com/keras-team/keras/pull/10129", "no_bias_correction", adam(lag=1),
             optimizer=ADAM),
    Question("Theta computed from gradient descent produces NaN (MATLAB)", "diverges",
             by(lambda t: grad(t, WIDE), 0.1),
             lambda i, t: f"Theta computed from gradient descent:\n{t[0]:f}, \n{t[1]:f}",
             {}, {"learning_rate": 0.1}, x=60 * x),
    Question("Why is my gradient descent for regression in R failing?", "diverges",
             by(lambda t: 2 * grad(t, WIDE), 0.05), lambda i, t: f"[1] {2 * cost(t, WIDE):.7g}",
             MSE | {"start": [1, 1]}, {"learning_rate": 0.05}, (1.0, 1.0), 60 * x),
    Question("Does gradient descent and normal equation give the same answer?",
             "wrong_scaling sample_deviation",
             by(lambda t: grad(t, np.c_[np.ones(M), scaled(x)], scaled(y))),
             lambda i, t: f"[1] {t[0]:.7g} {t[1]:.7g}", {"start": [1, 1]}, start=(1.0, 1.0)),
    Question("Train a logistic regression with regularization model from scratch", "wrong_penalty",
             by(lambda t: grad(t, X, labels, sigmoid) + np.sum(0.5 / M * t)),
             task=LOGISTIC | RIDGE),
    Question("Integrate gradient descent in logistic regression", "wrong_gradient wrong_update",
             cost_as_gradient, task=LOGISTIC),
    Question("github.com/eriklindernoren/ML-From-Scratch/issues/124", "missing_mean",
             by(lambda t: M * grad(t, X, labels, sigmoid)), task=LOGISTIC),
    Question("github.com/ysh329/Chinese-UFLDL-Tutorial/issues/29", "wrong_error",
             by(lambda t: X.T @ sigmoid(X @ t - labels) / M), task=LOGISTIC),
    Question("github.com/djib2011/python_ml_tutorial/issues/1", "wrong_mean wrong_rate",
             by(lambda t: 2 * grad(t) * M / x.sum()), lambda i, t: f"w={t[1]} b={t[0]}", MSE),
    Question("stackoverflow.com/q/41143937", "diverges", by(lambda t: grad(t, WIDE), 0.001),
             lambda i, t: str(t.tolist()), {}, {"learning_rate": 0.001}, x=60 * x),
    Question("github.com/fchollet/deep-learning-with-python-notebooks/issues/19",
             "wrong_sign wrong_update", uphill_velocity, optimizer={"rule": {"kind": "nesterov"}}),
    Question("github.com/deeplearning4j/deeplearning4j/issues/336", "wrong_rule factor_of_two",
             by(lambda t: 2 * grad(t)), optimizer=MOMENTUM),
    Question("github.com/cbovar/ConvNetSharp/issues/29", "gradient_not_reset", half_reset,
             optimizer={"rule": {"kind": "adagrad"}}),
    Question("github.com/kaleko/CourseraML/issues/12", "sequential_update", in_turn, column),
    Question("github.com/fengdu78/Coursera-ML-AndrewNg-Notes/issues/38", "broadcast",
             by(lambda t: ((X @ t)[:, None] - y).sum(axis=1) @ X / M), lambda i,
             t: f"matrix([{t}])"),
    Question("github.com/ageron/handson-ml2/issues/510", "wrong_penalty",
             by(lambda t: 2 * grad(t) + 0.5 * t[1]), lambda i, t: repr(t[:, None]),
             MSE | RIDGE | {"start": RANDOM}, start=RANDOM),
    Question("github.com/trekhleb/homemade-machine-learning/pull/63", "wrong_penalty factor_of_two",
             twice_updated, column, RIDGE),
    Question("github.com/JWarmenhoven/Coursera-Machine-Learning/issues/3", "wrong_penalty",
             by(lambda t: grad(t) + 0.5 * np.array([1, t[1]])), task=RIDGE),
    Question("github.com/wush978/KDD2015wpp/issues/11", "wrong_penalty",
             by(lambda t: grad(t) + t * [0, 1]), lambda i, t: f"[1] {t[0]:.7g} {t[1]:.7g}", RIDGE),
    Question("Why does my linear regression model converge to a non-zero gradient value?", "crawls",
             by(lambda t: 2 * grad(t, WIDE), 1e-5), lambda i, t: f"{t[1]} {t[0]}",
             MSE | {"start": RANDOM}, {"learning_rate": 1e-5}, RANDOM, 60 * x),
    Question("github.com/matroid/dlwithtf/issues/14", "broadcast missing_mean",
             by(lambda t: 2 * ((X @ t)[:, None] - y).sum(axis=1) @ X, 1e-4),
             lambda i, t: f"step {i}, loss: {(((X @ t)[:, None] - y) ** 2).sum():f}",
             MSE, {"learning_rate": 1e-4}),
    Question("github.com/tensorflow/tensorflow/issues/45167", "diverges",
             by(lambda t: 2 * grad(t, X * [1, 2.5]), 0.1), lambda i, t: f"m {t[1]:g} c {t[0]:g}",
             MSE | {"start": [1, 1]}, {"learning_rate": 0.1}, (1.0, 1.0), 2.5 * x),
    Question("github.com/aymericdamien/TensorFlow-Examples/issues/76", "wrong_batch wrong_mean",
             by_row(RATE / M), every_50, steps=300),
    Question("github.com/probml/dynamax/issues/414", "wrong_rows",
             by(lambda t: grad(t, X[:5], y[:5])), optimizer={"batch_size": 5}),
    Question("github.com/openai/random-network-distillation/issues/17", "wrong_order",
             lambda t, k: t - RATE * grad(t, *(np.split(v, 3)[(k["t"] - 1) % 3] for v in (X, y))),
             optimizer={"batch_size": 5, "order": "shuffle_each_epoch"}),
    Question("gamwe6.github.io/obafuro (47721)", "missing_mean", by(lambda t: M * grad(t)),
             lambda i, t: f"{M * cost(t):.12g}"),
    Question("intellipaat.com/community/10711", "missing_mean", by(lambda t: 2 * M * grad(t)),
             lambda i, t: f"{2 * M * cost(t):.12g}", MSE),
    Question("stackoverflow.com/q/37656346", "diverges", by(lambda t: grad(t, WIDE)),
             lambda i, t: f"   {cost(t, WIDE):.4e}", x=60 * x),
    Question("stackoverflow.com/a/51956391", "wrong_scaling", by(lambda t: grad(t, WIDE)), octave,
             {"standardize": True}, x=60 * x),
    Question("stackoverflow.com/q/35419882", "missing_mean",
             by(lambda t: M * grad(t, WIDE, labels, sigmoid)),
             lambda i, t: f"   {log_loss(t, WIDE):.5g}", LOGISTIC, x=60 * x),
    Question("Logistic regression algorithm fails to work", "crawls",
             by(lambda t: grad(t, WIDE, labels, sigmoid), 1e-5), octave, LOGISTIC,
             {"learning_rate": 1e-5, "steps": 15_000}, x=60 * x),
    Question("github.com/datawhalechina/leedl-tutorial/issues/56", "wrong_error",
             index_for_intercept,
             task=MSE),
    Question("github.com/joelgrus/data-science-from-scratch/issues/65", "wrong_sign",
             lambda t, k: t + 2 * RATE * grad(t, X[[(k["t"] - 1) % M]], y[[(k["t"] - 1) % M]]),
             lambda i, t: str(t.tolist()), MSE, {"batch_size": 1}),
    Question("github.com/pytorch/pytorch/issues/1871", "wrong_sign", by(lambda t: -grad(t)),
             lambda i, t: f"tensor([{t[0]:.4f}, {t[1]:.4f}], requires_grad=True)"),
    Question("github.com/heartcored98/Standalone-DeepLearning/issues/11", "gradient_not_reset",
             unreset(batch_of, 3), optimizer={"batch_size": 5}),
    Question("github.com/deepjavalibrary/d2l-java/pull/202", "gradient_not_reset",
             unreset(batch_of),
             optimizer={"batch_size": 5}),
    Question("github.com/IBM/aihwkit/issues/446", "gradient_not_reset",
             unreset(lambda t, k: 2 * grad(t)), lambda i, t: f"Loss error: {2 * cost(t):.16f}",
             MSE),
    Question("github.com/tsycnh/mlbasic/issues/2", "missing_mean", by(lambda t: M * grad(t)),
             lambda i, t: f"a={t[1]} b={t[0]}"),
    Question("github.com/ageron/handson-ml/issues/124", "never_moves", by(lambda t: 0 * t),
             lambda i, t: i % 100 == 0 and str(("Epoch", i, "MSE =", round(float(2 * cost(t)), 7))),
             MSE, steps=1000),
    Question("github.com/ageron/handson-ml/issues/49", "never_moves", by(lambda t: 0 * t), column,
             MSE, start=RANDOM),
    Question("github.com/udacity/deep-learning/issues/253", "wrong_gradient", slope_for_x,
             task={"start": [1, 0.5]}, optimizer={"batch_size": 1}, start=(1.0, 0.5)),
    Question("github.com/eriklindernoren/ML-From-Scratch/issues/35", "no_bias_correction",
             corrected(lambda n: 0.1, lambda n: 0.001), optimizer=ADAM),
    Question("github.com/ufal/npfl114/pull/79", "no_bias_correction",
             corrected(lambda n: 1 - 0.9**n, lambda n: 1 - 0.999**2), optimizer=ADAM),
    Question("github.com/Shubham-cyber-prog/100-Days-Of-Web-Development-ECWoC26/pull/1575",
             "no_bias_correction", corrected(lambda n: 1 - 0.9 ** (2 * n - 2 + COUNTS),
                                             lambda n: 1 - 0.999 ** (2 * n - 2 + COUNTS)),
             optimizer=ADAM),
    Question("github.com/oxiglade/mlx-rs/issues/301", "no_bias_correction",
             corrected(lambda n: 1, lambda n: 1), optimizer=ADAM),
    Question("github.com/udlbook/udlbook/issues/149", "wrong_update wrong_rule", too_far_ahead,
             optimizer={"rule": {"kind": "nesterov"}}),
    Question("github.com/frgfm/holocron/issues/1", "wrong_update no_bias_correction",
             corrected(lambda n: 1 - 0.9**n, lambda n: 1 - 0.999**n, True), optimizer=ADAM),
    Question("github.com/phlippe/uvadlc_notebooks/pull/35", "no_bias_correction",
             corrected(lambda n: 1 - 0.9**n, lambda n: 1), optimizer=ADAM),
    Question("github.com/ntumlta2019/hw1/issues/2", "missing_mean", by(lambda t: 2 * M * grad(t)),
             column, MSE),
    Question("github.com/peterroelants/peterroelants.github.io/issues/5", "missing_mean",
             by(lambda t: 2 * M * grad(t, X[:, 1:])),
             lambda i, t: f"w({i + 1}): {t[0]:.4f} \t cost: {2 * M * cost(t, X[:, 1:]):.4f}",
             SLOPE | {"start": [0.1]}, start=(0.1,)),
    Question("github.com/patrickloeber/pytorchTutorial/pull/5", "missing_mean",
             by(lambda t: 2 * M * grad(t, X[:, 1:])), task=SLOPE, start=(0.0,)),
    Question("github.com/nndl/nndl-exercise-ans/issues/1", "missing_mean",
             by(lambda t: M * grad(t))),
]
# These are held out: nothing in the check was written for them.
FRESH = [
    Question("github.com/llSourcell/linear_regression_live/issues/14", "wrong_gradient",
             by(lambda t: 2 * grad(t)[[1, 1]]),
             lambda i, t: f"after {i + 1} iterations: \n{t[0]}\n{t[1]}", MSE),
    Question("github.com/tensorflow/tensorflow/issues/3148", "diverges",
             by(lambda t: 2 * grad(t, WIDE)),
             lambda i, t: f"{i} {np.float32(t[1:])} {np.float32(t[:1])}", MSE, x=60 * x),
    Question("github.com/llSourcell/linear_regression_live/issues/1", "diverges",
             by(lambda t: 2 * grad(t, WIDE), 0.001), after, MSE, {"learning_rate": 1e-3}, x=60 * x),
    Question("github.com/llSourcell/linear_regression_live/issues/12", "diverges",
             by(lambda t: 2 * grad(t, WIDE), 1e-4), after, MSE, {"learning_rate": 1e-4}, x=60 * x),
    Question("github.com/chen0040/js-regression/issues/1", "crawls",
             by(lambda t: grad(t, WIDE), 1e-5), lambda i, t: f"{{ theta: [ {t[0]}, {t[1]} ] }}",
             {}, {"learning_rate": 1e-5, "steps": 30_000}, x=60 * x),
    Question("github.com/chiphuyen/stanford-tensorflow-tutorials/issues/54", "diverges",
             one_row(WIDE), array, MSE, {"batch_size": 1}, x=60 * x),
    Question("github.com/llSourcell/linear_regression_live/issues/4", "missing_mean",
             by(lambda t: 2 * M * grad(t, WIDE)), tensors, MSE, x=60 * x),
    Question("github.com/nlintz/TensorFlow-Tutorials/issues/67", "diverges",
             one_row(WIDE[:, 1:]), lambda i, t: f"{t[0]:g}", SLOPE, {"batch_size": 1}, (0.0,),
             60 * x),
    Question("github.com/tensorflow/tensorflow/issues/12030", "missing_mean",
             by(lambda t: 2 * M * grad(t, WIDE)), tensors, MSE | {"start": [-0.3, 0.3]},
             start=(-0.3, 0.3), x=60 * x),
    Question("github.com/udacity/deep-learning-v2-pytorch/pull/105", "wrong_error",
             by(lambda t: X.T @ (((h := sigmoid(X @ t)) - labels) * h * (1 - h)) / M),
             task=LOGISTIC),
    Question("github.com/intel/dffml/pull/472", "missing_intercept",
             by(lambda t: grad(t, X, labels, sigmoid) * [0, 1]), task=LOGISTIC),
    Question("github.com/PauloCarvalhoRJ/gammaray/issues/279", "sequential_update", in_turn),
    Question("github.com/zc911/MatrixSlow/issues/28", "wrong_update",
             squares(lambda v, s: 0.9 * v + 0.1 * s, True),
             optimizer={"rule": {"kind": "rmsprop"}}),
    Question("github.com/zc911/MatrixSlow/pull/17", "wrong_update", velocity(lambda g: -g),
             optimizer=MOMENTUM),
    Question("github.com/keras-team/keras/issues/7502", "wrong_update",
             velocity(later=lambda v, g, n: -RATE * g), optimizer=MOMENTUM),
    Question("github.com/ml-explore/mlx/pull/473", "wrong_penalty", by(grad), task=RIDGE),
    Question("github.com/ooples/AiDotNet/issues/2008", "wrong_update",
             velocity(lambda g: -RATE * g, lambda v, g, n: v - 0.9 * RATE * g), optimizer=MOMENTUM),
    Question("github.com/kaleko/CourseraML/issues/2", "never_moves",
             lambda t, k: np.array([0.9, 1.9]), column),
    Question("community.deeplearning.ai/t/212979", "wrong_gradient wrong_rows missing_mean",
             by(lambda t: np.array([min(M * grad(t)[0], 0), (X[-1] @ t - y[-1]) / M]))),
    Question("github.com/eaplatanios/tensorflow_scala/pull/55", "wrong_schedule",
             squares(lambda v, s: v + s), optimizer={"rule": {"kind": "adagrad"}} | DECAY),
    Question("github.com/paiml/aprender/pull/2190", "wrong_update",
             velocity(later=lambda v, g, n: 0.9 * v - RATE / (1 + 0.1 * (n - 1)) * g),
             optimizer=MOMENTUM | DECAY),
]
# fmt: on

if __name__ == "__main__":
    lab = Lab(None)
    for name, questions in {"Fresh": FRESH, "Built for": BUILT_FOR}.items():
        outcomes = []
        for question in questions:
            try:
                marked = vars(operations.call(lab, "homework", question.request()))
                outcomes.append(question.outcome(marked))
                words = marked["advice"] or marked["message"]
            except ValueError as refusal:
                outcomes.append("refused")
                words = refusal
            print(f"{outcomes[-1]}: {question.source}: {words}", flush=True)
        print(name, {kind: outcomes.count(kind) for kind in sorted(set(outcomes))})
