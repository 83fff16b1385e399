"""Imports, threads, forks and Ctrl-C, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

from treeling import threads


def run(script, **environment):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    options = {"capture_output": True, "text": True, "env": os.environ | environment}
    return subprocess.run(command, check=True, timeout=60, **options)


def test_numpy_users_never_import_torch():
    script = """
        import sys
        from treeling import decode
        decode.log_partition([[0, 0], [1, 0]], [1])
        print("torch" in sys.modules)
    """
    assert run(script).stdout == "False\n"


def test_the_environment_sets_the_threads():
    script = "from treeling import threads; print(threads.count())"
    assert run(script, TREELING_THREADS="7").stdout == "7\n"
    assert "TREELING_THREADS=many is ignored" in run(script, TREELING_THREADS="many").stderr


@pytest.mark.parametrize("count", [0, -1, 10**6])
def test_impossible_thread_counts_are_refused(count):
    with pytest.raises(ValueError, match="threads cannot be used"):
        threads.set_count(count)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_decodes_in_parallel():
    script = """
        import multiprocessing
        import numpy as np
        from treeling import decode
        scores = np.random.default_rng(0).normal(size=(200, 60, 60))
        heads = decode.mst(scores)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            results = pool.map_async(decode.mst, [scores] * 4).get(30)
        print(all((result == heads).all() for result in [*results, decode.mst(scores)]))
    """
    assert run(script, TREELING_THREADS="2").stdout == "True\n"


@pytest.mark.parametrize("projective", [True, False])
def test_ctrl_c_stops_work_that_would_outlast_the_test(projective):
    script = f"""
        import signal, threading
        import numpy as np
        from treeling import decode
        scores = np.random.default_rng(0).normal(0, 500, (1500, 1500)).astype(np.float32)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        try:
            decode.marginals(np.broadcast_to(scores, (30, 1500, 1500)), projective={projective})
        except KeyboardInterrupt:
            print("stopped")
    """
    assert run(script, TREELING_THREADS="1").stdout == "stopped\n"
