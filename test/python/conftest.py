import os
from pathlib import Path

import kiln
import pytest


@pytest.fixture(scope="session")
def libraries():
    return Path(os.environ["KILN_TEST_LIBRARIES"])


@pytest.fixture(scope="session")
def lib(libraries):
    return kiln.load(libraries / "libpython_kernels.so")


@pytest.fixture(scope="session")
def host_api(libraries):
    return kiln.load(libraries / "libpython_host_api.so")


@pytest.fixture(scope="session")
def ufuncs(libraries):
    return kiln.load(libraries / "libpython_ufuncs.so")


@pytest.fixture(params=["default", "staged"])
def either_path(request):
    """Runs a test again with host arrays copied in and back, as they always are for a GPU."""
    kiln._core.always_stage(request.param == "staged")
    yield
    kiln._core.always_stage(False)
