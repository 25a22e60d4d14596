"""`help()` is the reference: each public function documents its parameters, result and use."""

import inspect
import re

import pytest

import pylm
from pylm.inference.data_summary import summarise_data
from pylm.inference.predict import predict_linear, predict_through_link
from pylm.printing.report import Report

FUNCTIONS = {
    name: function for name in pylm.__all__ if inspect.isfunction(function := getattr(pylm, name))
}
# The versions of verbs that serve whatever has no method of its own.
GENERAL = [
    ("predict", predict_linear),
    ("predict", predict_through_link),
    ("summary", summarise_data),
]
# These verbs pass a method the options that all models share, as its first argument.
BUNDLING = ("tidy", "augment")


def sections(docstring):
    """The text under each heading. The summary is under ""."""
    parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", docstring)
    return dict(zip(["", *parts[1::2]], (text.strip() for text in parts[::2]), strict=True))


def documented_parameters(text):
    entries = re.findall(r"(?m)^(\S.*?)(?: :.*)?$", text)
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


def faults(function):
    found = sections(inspect.getdoc(function) or "")
    actual = set(inspect.signature(function).parameters)
    named = documented_parameters(found.get("Parameters", ""))
    needed = ["", *["Parameters"] * bool(actual), "Returns"]
    return [
        *(f"no {heading or 'summary'}" for heading in needed if not found.get(heading)),
        *["no Examples"] * (">>>" not in found.get("Examples", "")),
        *(f"{name} is not documented" for name in sorted(actual - named)),
        *(f"{name} is not a parameter" for name in sorted(named - actual)),
    ]


def subclasses(cls):
    return {cls}.union(*map(subclasses, type.__subclasses__(cls)))


def own_methods():
    """Each verb that passes options on, with each of pylm's methods that can receive them."""
    return [
        (verb, method)
        for cls in subclasses(Report)
        if cls.__module__.startswith("pylm.")
        for name, method in vars(cls).items()
        if name.startswith("own_") and method and takes_options(verb := name.removeprefix("own_"))
    ]


def takes_options(verb):
    if verb.startswith("grid_"):
        return False  # These are protocols behind marginal means, and no verbs.
    parameters = inspect.signature(FUNCTIONS[verb]).parameters.values()
    return any(each.kind is each.VAR_KEYWORD for each in parameters)


def undocumented_options(verb, method):
    """The options that neither the verb's docstring names, nor that of the model's function."""
    text = sections(inspect.getdoc(FUNCTIONS[verb]))["Parameters"]
    home = method.__module__.split(".")[:3]
    makers = [f for f in FUNCTIONS.values() if inspect.unwrap(f).__module__.split(".")[:3] == home]
    mentions = " ".join([text, *map(inspect.getdoc, makers)])
    named = documented_parameters(text) | set(re.findall(r"`(\w+)[`=]", mentions))
    options = list(inspect.signature(method).parameters)[1 + (verb in BUNDLING) :]
    return [name for name in options if name not in named]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_a_full_docstring(name):
    assert faults(FUNCTIONS[name]) == []


def test_a_verb_names_the_options_of_every_model():
    methods = own_methods() + GENERAL
    assert {verb for verb, _ in methods} >= {"anova", "augment", "predict", "summary", "tidy"}
    missing = {
        f"{verb}, for {method.__qualname__}": names
        for verb, method in methods
        if (names := undocumented_options(verb, method))
    }
    assert missing == {}


def test_each_fault_is_noticed():
    def bare(x):
        pass

    def outdated(x, *rest, level=0.95, **options):
        """A summary.

        Parameters
        ----------
        x, *rest : float
            Their level is not an entry.
        alpha : float
            It has gone.
        **options
            The others.

        Returns
        -------

        Examples
        --------
        None yet.
        """

    assert faults(bare) == [
        "no summary",
        "no Parameters",
        "no Returns",
        "no Examples",
        "x is not documented",
    ]
    assert faults(outdated) == [
        "no Returns",
        "no Examples",
        "level is not documented",
        "alpha is not a parameter",
    ]
    assert undocumented_options("summary", lambda fit, correlation, kind: None) == ["kind"]


def test_help_shows_annotations_as_they_are_written():
    # Without ``from __future__ import annotations``, each ArrayLike is spelt out over five lines.
    assert [name for name, f in FUNCTIONS.items() if "numpy._" in str(inspect.signature(f))] == []
