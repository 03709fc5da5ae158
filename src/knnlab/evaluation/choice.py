"""The best k of one sweep, or of several."""

from knnlab.neighbors.choice import Choice, Sweep, choose_k, exact_means

__all__ = ["Choice", "choose_among", "choose_k"]


def choose_among(sweeps: dict[str, Sweep]) -> tuple[str, Choice]:
    """The best of several sweeps, such as one per metric.

    Parameters
    ----------
    sweeps : dict of str to Sweep

    Returns
    -------
    name : str
        The sweep with the best mean accuracy. Ties go to the smaller k, then to the first sweep.
    choice : Choice
        `choose_k` of that sweep.
    """
    choices = {name: choose_k(sweep) for name, sweep in sweeps.items()}
    name = max(choices, key=lambda name: (max(exact_means(sweeps[name])), -choices[name].k))
    return name, choices[name]
