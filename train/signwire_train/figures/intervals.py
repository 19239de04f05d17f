"""Writes counts with their 95% intervals."""

from scipy import stats


def share(count: int, total: int) -> str:
    """With the Wilson interval, as `signwire score` gives it."""
    if not total:
        return "- (0 of 0)"
    low, high = stats.binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({count} of {total}; {low:.1%} to {high:.1%})"


def rate(count: int, minutes: float) -> str:
    """With the exact Poisson interval."""
    low = stats.gamma.ppf(0.025, count) if count else 0
    high = stats.gamma.ppf(0.975, count + 1)
    return f"{count / minutes:.1f} ({count} in {minutes:.1f} minutes; {low / minutes:.1f} to {high / minutes:.1f})"
