"""lit's shell tests, extended to keep a record of their %run commands for scripts/pack."""

import ctypes
import os
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner


def has_gpu():
    if os.environ.get("KILN_DEVICE") == "cpu":
        return False
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return not driver.cuInit(0) and not driver.cuDeviceGetCount(ctypes.byref(count)) and count.value


class RecordingTest(lit.formats.ShTest):
    """When packing, runs only the tests that use %run and whose programs are out of date."""

    def __init__(self, packing, dependencies):
        super().__init__()
        self.packing = packing
        self.dependencies = dependencies

    def execute(self, test, lit_config):
        source = Path(test.getSourcePath())
        record = Path(lit.TestRunner.getTempPaths(test)[1] + ".tmp.runs")
        if self.packing:
            if "%run" not in source.read_text(errors="replace"):
                return lit.Test.Result(lit.Test.UNSUPPORTED, "starts no program")
            if self.is_current(record, source):
                script = lit.TestRunner.parseIntegratedTestScript(test)
                unsupported = isinstance(script, lit.Test.Result)
                return script if unsupported else lit.Test.Result(lit.Test.PASS)

        record.unlink(missing_ok=True)
        result = super().execute(test, lit_config)
        if result.code != lit.Test.PASS:
            record.unlink(missing_ok=True)
        return result

    def is_current(self, record, source):
        inputs = [source, *source.parent.glob("*.hpp"), *source.parent.glob("Inputs/**/*")]
        newest = max(path.stat().st_mtime for path in inputs + self.dependencies)
        return record.exists() and record.stat().st_mtime > newest
