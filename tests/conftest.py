import gc
import multiprocessing

import pytest

# Looking for cycles among the libraries' objects would take an eighth of the suite's time.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """The whole suite runs on every core. Named files run in this process, which starts sooner."""
    return None if config.args_source == pytest.Config.ArgsSource.TESTPATHS else 0


@pytest.fixture(autouse=True)
def without_workers(monkeypatch):
    """Unless a test gives a number of jobs. Workers gain nothing while every core runs tests."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture(scope="module")
def client():
    """Of a real Dask cluster: two processes with memory limits, on loopback."""
    import dask
    from distributed import Client, LocalCluster
    from distributed.utils import get_mp_context

    # Workers, and those that replace killed ones, then start with the libraries loaded.
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    dask.config.set({"distributed.worker.multiprocessing-method": method})
    get_mp_context()  # its first call sets a list of its own
    multiprocessing.set_forkserver_preload(
        ["distributed", "dask.dataframe", "antrules.experiments.fits"]
    )
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
