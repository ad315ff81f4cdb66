from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc.data.storage.cache import ResultCache

ENTRIES = {b"key %d" % n: b"value %d" % n for n in range(1000)}


def test_round_trip_and_separate_settings():
    ResultCache("trip", "a").put(ENTRIES)
    assert ResultCache("trip", "a").get([*ENTRIES, b"absent"]) == ENTRIES
    assert ResultCache("trip", "b").get(list(ENTRIES)) == {}


def test_a_damaged_entry_is_a_miss():
    cache = ResultCache("entry", "")
    cache.put({b"a": b"right", b"b": b"whole"})
    cache.path.write_bytes(cache.path.read_bytes().replace(b"right", b"wrong"))
    assert cache.get([b"a", b"b"]) == {b"b": b"whole"}


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: b"junk" * 999])
def test_a_damaged_file_is_started_again(damage):
    cache = ResultCache("file", "")
    cache.put(ENTRIES)
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.get(list(ENTRIES)) == {}
    cache.put(ENTRIES)
    assert cache.get(list(ENTRIES)) == ENTRIES


@settings(max_examples=30)
@given(st.integers(0, 12_000), st.binary(min_size=1, max_size=200))
def test_no_damage_gives_a_wrong_value_or_an_error(start, junk):
    cache, entries = ResultCache("any", ""), dict(list(ENTRIES.items())[:150])
    cache.path.unlink(missing_ok=True)
    cache.put(entries)
    with cache.path.open("r+b") as file:
        file.seek(start)
        file.write(junk)
    assert cache.get(list(entries)).items() <= entries.items()
    cache.put(entries)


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
