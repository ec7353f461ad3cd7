from spin_env.experiments.evaluation.reports.files import write_own

BALANCE = "<!doctype html>\n<title>Balance</title>"


def test_only_the_commands_own_file_is_replaced(tmp_path):
    (tmp_path / "report.html").write_text("my notes")
    (tmp_path / "balance-report.html").mkdir()
    for text in (BALANCE, f"{BALANCE} again"):
        assert write_own(tmp_path, "balance", "report.html", text) == tmp_path / "balance-2-report.html"
    assert (tmp_path / "balance-2-report.html").read_text().endswith("again")
    assert (tmp_path / "report.html").read_text() == "my notes"
