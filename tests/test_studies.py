"""The runner keeps every row, and each study still gives its stored results."""

import importlib
import runpy

import pandas as pd
import pytest
from joblib import Parallel, delayed

from companion.studies import load_results, runner

STUDIES = sorted(path.stem for path in runner.RESULTS.glob("*.csv"))


def test_every_study_has_stored_results():
    scripts = [
        path.stem
        for path in runner.RESULTS.parent.glob("*.py")
        if "\ndef fit(" in path.read_text(encoding="utf-8")
    ]
    assert sorted(scripts) == STUDIES


@pytest.mark.parametrize("name", STUDIES)
def test_a_small_row_repeats(name):
    fit = importlib.import_module(f"companion.studies.{name}").fit
    rows = load_results(name, full=False).to_dict("records")
    assert rows and len(load_results(name))
    for row in rows:
        measured = dict(fit(**runner.settings_of(fit, row)))
        measured.pop("seconds", None)
        # Another BLAS rounds differently, and training amplifies that a little.
        stored = {column: row[column] for column in measured}
        assert measured == pytest.approx(stored, rel=0.01, abs=0.005, nan_ok=True)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("name", STUDIES)
def test_a_study_run_as_a_script_can_be_sent_to_other_processes(name):
    # A script's functions travel by value, which a cached function cannot do.
    fit = runpy.run_module(f"companion.studies.{name}", run_name="script")["fit"]
    assert Parallel(2)([delayed(callable)(fit)]) == [True]


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "RESULTS", tmp_path)
    return tmp_path


def test_an_interrupted_study_resumes(results):
    calls = []

    def fit(*, full, seed, alpha=1e-5 / 3, rank=None, basis="None"):
        calls.append(seed)
        if calls == [0, 1, 2]:
            raise KeyboardInterrupt
        return {"square": float(seed**2)}

    settings = [{"full": True, "seed": s, "rank": s or None} for s in range(4)]
    with pytest.raises(KeyboardInterrupt):
        runner.run_fits("toy", fit, settings, n_jobs=1)
    assert len(load_results("toy")) == 2

    table = runner.run_fits("toy", fit, settings, n_jobs=1)
    assert calls == [0, 1, 2, 2, 3]
    assert table["square"].tolist() == [0, 1, 4, 9]
    pd.testing.assert_frame_equal(table, load_results("toy"), check_dtype=False)
    assert [path.name for path in results.iterdir()] == ["toy.csv"]


def test_a_misspelt_setting_is_refused(results):
    def fit(*, full, seed, alpha=0.1):
        return {}

    with pytest.raises(TypeError, match="alhpa"):
        runner.run_fits("toy", fit, [{"full": True, "seed": 0, "alhpa": 1}], n_jobs=1)
