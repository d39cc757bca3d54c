"""The two ways in which the benchmark fails."""


class SetupError(Exception):
    """Nothing can be measured until this is fixed."""


class InvalidRunError(Exception):
    """The product did not do its task, so the run's figures are worthless."""
