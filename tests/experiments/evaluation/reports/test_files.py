from spin_env.experiments.evaluation.reports.files import write_own

BALANCE = "<!doctype html>\n<title>Balance</title>"


def test_only_the_commands_own_file_is_replaced(tmp_path):
    (tmp_path / "report.html").write_text("my notes")
    (tmp_path / "balance-report.html").mkdir()
    for text in (BALANCE, f"{BALANCE} again"):
        assert write_own(tmp_path, "balance", "report.html", text) == tmp_path / "balance-2-report.html"
    assert (tmp_path / "balance-2-report.html").read_text().endswith("again")
    assert (tmp_path / "report.html").read_text() == "my notes"


def test_a_file_of_an_earlier_release_is_replaced_but_one_that_was_edited_is_not(tmp_path):
    report = tmp_path / "report.html"
    report.write_text(BALANCE)
    assert write_own(tmp_path, "balance", "report.html", f"{BALANCE} again") == report
    report.write_text(f"{BALANCE} again, with my notes")
    assert write_own(tmp_path, "balance", "report.html", BALANCE) == tmp_path / "balance-report.html"
    assert report.read_text().endswith("my notes")
