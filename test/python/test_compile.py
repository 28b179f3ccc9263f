"""`kiln.compile` and its cache."""

import os
import subprocess
import sys

import kiln
import numpy as np
import pytest

pytestmark = pytest.mark.skipif("KILN_PLUGIN" not in os.environ, reason="needs the plugin")

SOURCE = """\ufeff#include "answer.hpp"\r
[[kiln::kernel]] void answer(kiln::view<int> out) { out(0) = base + EXTRA; } // é
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KILN_CACHE_DIR", str(tmp_path / "a cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answer.hpp").write_text("constexpr int base = 40;")
    return tmp_path / "a cache/python"


def answer(extra):
    out = np.zeros(1, np.int32)
    kiln.compile(SOURCE, [f"-DEXTRA={extra}"]).answer[1, 1](out)
    return out[0]


def test_cache_follows_flags_and_headers(cache, tmp_path):
    assert answer(2) == 42
    [entry] = cache.iterdir()
    built = entry.stat()
    assert answer(2) == 42
    assert [each.stat().st_ino for each in cache.iterdir()] == [built.st_ino]
    assert answer(3) == 43
    (tmp_path / "answer.hpp").write_text("constexpr int base = 50;")
    assert answer(2) == 52


def test_cache_evicts_what_was_used_longest_ago(cache, monkeypatch):
    assert answer(2) == 42
    [used] = cache.iterdir()
    stale, foreign = cache / f"{'0' * 32}-{'1' * 32}.so", cache / "own.so"
    for age, path in enumerate([stale, foreign]):
        path.write_bytes(bytes(1 << 20))
        os.utime(path, (1000 - age, 1000 - age))
    monkeypatch.setenv("KILN_CACHE_MIB", "1")
    assert answer(3) == 43
    assert [each.exists() for each in (used, stale, foreign)] == [True, False, True]
    monkeypatch.setenv("KILN_CACHE_MIB", "much")
    with pytest.raises(kiln.CompileError, match="KILN_CACHE_MIB is 'much'"):
        answer(3)


def test_gpu_that_the_toolkit_does_not_know(cache, monkeypatch):
    monkeypatch.setattr(kiln._core, "compute_capability", lambda: 990)
    assert answer(2) == 42


def test_racing_processes_and_a_damaged_entry(cache):
    command = [sys.executable, "-c", f"import kiln; kiln.compile({SOURCE!a}, ['-DEXTRA=1'])"]
    assert [each.wait() for each in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    [entry] = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:5000])
    assert answer(1) == 41


def test_empty_variable_keeps_nothing(cache, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "TMPDIR"], str(home))
    places["CUDA_CACHE_PATH"] = str(tmp_path / "the driver's own")
    command = [sys.executable, "-c", f"import kiln; kiln.compile({SOURCE!a}, ['-DEXTRA=1']).answer"]
    subprocess.run(command, env={**os.environ, **places, "KILN_CACHE_DIR": ""}, check=True)
    assert not list(home.iterdir())


def test_clean_source_gives_no_warning(cache, capsys):
    kiln.compile(SOURCE, ["-DEXTRA=1", "-Wall", "-Werror", "-I", cache])
    assert "warning" not in capsys.readouterr().err


def test_errors(cache, monkeypatch):
    with pytest.raises(kiln.CompileError, match=r"<stdin>:2:.*undeclared identifier 'EXTRA'"):
        kiln.compile(SOURCE)
    assert not list(cache.iterdir())
    cache.chmod(0o777)
    with pytest.raises(kiln.CompileError, match="other users"):
        answer(1)
    monkeypatch.delenv("KILN_PLUGIN")
    monkeypatch.setenv("PATH", str(cache))
    with pytest.raises(kiln.CompileError, match="KILN_PLUGIN"):
        answer(1)


def test_algorithms_are_compiled_if_the_package_lacks_them(monkeypatch, tmp_path):
    monkeypatch.setattr(kiln._algorithms, "_BUILT", tmp_path / "absent.so")
    monkeypatch.setattr(kiln._algorithms, "_library", kiln._algorithms._library.__wrapped__)
    monkeypatch.setenv("KILN_CACHE_DIR", str(tmp_path))
    assert list(kiln.sort(np.array([2, -1, 0], "i2"))) == [-1, 0, 2]
    assert len(list(tmp_path.glob("python/*.so"))) == 1


def test_tiles_get_hoppers_own_instructions(cache):
    if kiln.properties().compute_capability != 90:
        pytest.skip("needs Hopper or the emulator")
    lib = kiln.compile("""
        #include <kiln/tile.hpp>
        [[kiln::kernel]] void square(kiln::view<float, 2> x) {
          const auto a = kiln::load_shared<64, 8>(x, {0, 0});
          store(x, {0, 0}, matmul(a, transposed(a), kiln::tf32));
        }""")
    x = np.array([[1, 2], [3, 4]], np.float32)
    lib.square[1, 128](x)
    assert x.tolist() == [[5, 11], [11, 25]]
    assert "wgmma" in lib.square.ptx()
