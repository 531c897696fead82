"""Known wrong answers. A variable's asks by name for the reference's variables."""

from autograder.authoring import mistake


@mistake("clean")
def drops_columns(wines):
    """Drop the rows that have a gap, not the columns."""
    return wines.dropna(axis="columns")


@mistake("profile")
def from_all_rows(wines):
    """Start from `clean`, not from `wines`."""
    return wines.groupby("cultivar")[["alcohol", "proline"]].mean()


@mistake("strong_share")
def strictly_above(clean):
    """A wine with exactly 13.05% counts as strong."""
    return (clean["alcohol"] > 13.05).mean()


@mistake("strong_share")
def percentage(strong_share):
    """Give a share from 0 to 1, not a percentage."""
    return 100 * strong_share


@mistake("wide")
def narrow(spread):
    """Those are the features that vary least."""
    return set(spread[spread < 1].index)


@mistake("standardise")
def population_deviation(table):
    """Use the sample standard deviation, as pandas does. NumPy and scikit-learn divide by n."""
    return (table - table.mean()) / table.std(ddof=0)


@mistake("standardise")
def by_variance(table):
    """Divide by the standard deviation, not by the variance."""
    return (table - table.mean()) / table.var()
