import errno
import os

import pytest

from reviewsift import UserError
from reviewsift.jobs.caches import clear_caches, get_cache_megabytes


@pytest.fixture
def cache_directory(home):
    (home / "cache/analyses").mkdir(parents=True)
    (home / "cache/analyses/old.sealed").write_bytes(bytes(1_000_000))
    (home / "cache/predictions.sqlite").write_bytes(bytes(500_000))
    return home / "cache"


def test_clear_empties_cache_directory_only(home, cache_directory):
    (home / "analyses").mkdir()
    (home / "analyses/analysis.json").touch()
    (cache_directory / "link").symlink_to(home / "analyses")
    assert get_cache_megabytes() == pytest.approx(1.5, abs=0.001)
    clear_caches()
    assert list(cache_directory.iterdir()) == []
    assert (home / "analyses/analysis.json").exists()


def test_clear_accepts_missing_directory(home):
    clear_caches()
    assert not home.exists()


def test_clear_reports_read_only_directory(cache_directory, monkeypatch):
    def raise_read_only(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "unlink", raise_read_only)  # chmod has no effect on root
    with pytest.raises(UserError, match=r"Could not clear the cache .* Read-only file system"):
        clear_caches()
