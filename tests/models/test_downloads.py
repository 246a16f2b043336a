from concurrent.futures import ThreadPoolExecutor

from reviewsift.models.downloads import create_progress_class, report_downloads


def test_download_threads_report_bytes(capsys):
    reports = []
    with report_downloads(reports.append):
        progress_class = create_progress_class("org/base")
    received, written = (progress_class(total=90_000_000, unit="B", mininterval=0) for _ in range(2))
    progress_class(total=3, mininterval=0).update()  # the bar that counts files
    with ThreadPoolExecutor(1) as executor:
        executor.submit(received.update, 30_000_000).result()
    written.update(10_000_000)
    assert reports[-1].describe() == "Downloading org/base: 30 of 90 MB"
    assert capsys.readouterr() == ("", "")


def test_terminal_keeps_default_progress_bars():
    assert create_progress_class("org/base") is None
