from toy_study import SECTION


def test_each_file_unlike_a_clean_builds_is_named_and_none_is_touched(toy):
    toy.set("sections.C1", SECTION)
    toy.add_table("../beside.csv")
    toy.build()
    toy.write("figures/mine.png", "the user's")
    assert "byte for byte" in toy.knnlab("verify").stdout

    toy.set("sections.C1", None)
    toy.write("data/slices/A1.csv", "edited")
    (toy.root / "reports/keys/B1.html").unlink()
    before = toy.results()
    result = toy.knnlab("verify", check=False)
    assert result.returncode == 1
    named = set(result.stdout.splitlines())
    assert {"differs: data/slices/A1.csv", "missing: reports/keys/B1.html"} <= named
    assert {"left over: reports/keys/C1.html", "differs: reports/index.html"} <= named
    assert "mine.png" not in result.stdout
    assert "figures/sections/A1" not in result.stdout
    assert toy.results() == before
