from mlwidgets.runtime.cores import one_core, pools, serial_blas


def threads(api):
    return {pool.num_threads for pool in pools(api).lib_controllers}


def test_overlapping_limits_are_lifted_by_the_last_to_leave():
    with pools("blas").limit(limits=2):
        before = threads("blas")
        first, second = serial_blas(), serial_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads("blas") <= {1}
        second.__exit__(None, None, None)
        assert threads("blas") == before


def test_one_core_limits_both_kinds_of_pool():
    before = threads("openmp")
    with one_core():
        assert threads("openmp") | threads("blas") == {1}
    assert threads("openmp") == before
