import os

import pytest
from hypothesis import HealthCheck, Phase, settings

COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=100, **COMMON)
settings.register_profile("thorough", derandomize=False, max_examples=3000, **COMMON)
UNSHRUNK = [Phase.explicit, Phase.generate]
settings.register_profile("unshrunk", settings.get_profile("seeded"), phases=UNSHRUNK)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every peer has been installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("TREELAWS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report
