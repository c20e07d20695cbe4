"""Three tiers give the same decisions: the screen, the exact sweep, and the definitions.

The work goes to the fastest that is proved for the rules.
"""

from attrs import evolve

from treelaws.core.candidates import splits
from treelaws.core.dataset import Attribute, Categorical
from treelaws.core.rules import Rules
from treelaws.core.sample import Sample
from treelaws.core.site import Site, Steps, summarise
from treelaws.fast.agreement import swept_surrogate
from treelaws.fast.screen.rows import ScreenedRows, screened_partition, screened_rows
from treelaws.fast.screen.shortlist import screened_splits
from treelaws.fast.screen.table import Screening
from treelaws.fast.sweep import SWEEP, Grouping, grouped, leading_splits, swept_splits


def swept(site: Site) -> Site:
    """The site, with the sweep in place of the definition."""
    if not SWEEP.covers(site.rules):
        return site
    return evolve(site, steps=evolve(site.steps, splits=leading_splits, surrogate=swept_surrogate))


def with_every_split(site: Site) -> Site:
    """The site, listing even the splits that cannot be chosen."""
    if site.steps.splits is splits:
        return site
    return evolve(site, steps=evolve(site.steps, splits=swept_splits))


def fastest_site(sample: Sample, rules: Rules, steps: Steps, screening: Screening | None) -> Site:
    """The site of these rows. Without ``screening`` no float is used."""
    rows = screened_rows(sample, rules, screening) if screening else None
    if rows is None:
        return swept(Site(sample, summarise(sample, rules), rules, steps))
    steps = evolve(
        steps, splits=screened_splits, partition=screened_partition, surrogate=swept_surrogate
    )
    return Site(Sample(sample.data, rows), rows.summary, rules, steps)


def fastest_grouping(site: Site, attribute: Attribute) -> Grouping:
    if isinstance(site.sample.rows, ScreenedRows) and isinstance(attribute, Categorical):
        return site.sample.rows.grouping(site, attribute)
    return grouped(site, attribute)
