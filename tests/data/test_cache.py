from concurrent.futures import ThreadPoolExecutor

import pytest

from fuseloc.data.storage.cache import ResultCache

ENTRIES = {b"key %d" % n: b"value %d" % n for n in range(1000)}


def test_round_trip_and_separate_settings():
    ResultCache("trip", "a").put(ENTRIES)
    assert ResultCache("trip", "a").get([*ENTRIES, b"absent"]) == ENTRIES
    assert ResultCache("trip", "b").get(list(ENTRIES)) == {}


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: b"junk" * 999])
def test_a_damaged_file_is_started_again(damage):
    cache = ResultCache("file", "")
    cache.put(ENTRIES)
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.get(list(ENTRIES)) == {}
    cache.put(ENTRIES)
    assert cache.get(list(ENTRIES)) == ENTRIES


def test_a_home_that_cannot_be_written_warns_once(tmp_path, monkeypatch, caplog):
    (tmp_path / "home").touch()  # a file, as permissions would not stop root
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "home" / "cache"))
    cache = ResultCache("home", "")
    cache.put(ENTRIES)
    assert cache.get(list(ENTRIES)) == {}
    assert caplog.text.count("not cached") == 1


def test_runs_share_a_cache():
    keys = list(ENTRIES)

    def run(start):
        ResultCache("shared", "").put({key: ENTRIES[key] for key in keys[start : start + 200]})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(0, len(keys), 100)))
    assert ResultCache("shared", "").get(keys) == ENTRIES
