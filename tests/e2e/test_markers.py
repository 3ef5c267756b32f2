import pytest
from harness import ROOT, needs_shared, read_csv, real_set

TABLE = 'type,parent,markers,label\nA,,,A1\nA,,,A2\n"A3, or so",A,,A3\n'


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "markers.csv").write_text(text)
        return tmp_path / "markers.csv"

    return write


def classifiers(model):
    return {entry["type"]: entry for entry in model["description"]["markers"]["classifiers"]}


def test_a_model_grows_and_shrinks_a_version_at_a_time(cli, sample, table):
    first = classifiers(cli.train(sample.reference, "m", "--markers", table(TABLE)))
    assert list(first) == ["A", "A3, or so"]
    genes = [marker["gene"] for marker in first["A"]["markers"][:3]]
    added = table(f"type\tmarkers\tthreshold\nB1\t{genes[0]}, {genes[1]};{genes[2]} NOSUCH\t0.25\n")
    grown = cli.train(sample.query, "m", "--markers", added, "--base", "m")
    assert grown["description"]["provenance"]["base_model"] == "m@1"
    assert any("NOSUCH" in note for note in grown["description"]["notes"])
    assert classifiers(grown)["A"] == first["A"]
    assert classifiers(grown)["B1"]["threshold"] == 0.25
    assert {marker["gene"] for marker in classifiers(grown)["B1"]["markers"]} == set(genes)

    edited = cli.json("models", "edit", "m", "--remove", "B1", "--type-threshold", "A=0.75")
    assert edited["version"] == 3
    assert {name: entry["threshold"] for name, entry in classifiers(edited).items()} == {"A": 0.75, "A3, or so": 0.5}


def test_probabilities_are_empty_where_a_classifier_was_not_evaluated(cli, sample, table, tmp_path):
    cli.train(sample.reference, "m", "--markers", table(TABLE))
    cli.annotate(sample.query, "m", tmp_path / "calls.csv", "--probabilities")
    rows = read_csv(tmp_path / "calls.csv")
    assert {row["label"] for row in rows} == {"A", "A3, or so", "unassigned"}
    for row in rows:
        assert (row["probability_A3, or so"] == "") == (float(row["probability_A"]) < 0.5)


def test_evaluate_measures_each_classifier(cli, sample, table):
    cli.train(sample.reference, "m", "--markers", table(TABLE))
    flags = ["evaluate", sample.query, "--model", "m", "--labels", "cell_type"]
    result = cli.json(*flags, "--type-threshold", "A3, or so=0")
    parent, child = result["classifiers"]
    assert int(parent["positives"]) + int(parent["negatives"]) == int(result["cells"])
    assert parent["in_force"]["accuracy"] > 0.9
    assert parent["roc"]["area"] > 0.98
    assert int(child["negatives"]) < int(parent["positives"])
    assert (child["in_force"]["sensitivity"], child["in_force"]["specificity"]) == (1, 0)
    assert child["other_thresholds"][4]["specificity"] > 0.9
    assert "sensitivity / specificity" in cli(*flags)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A1,,G1\n", "the header has"),
        ("type,markers\nA1,G1,G2\n", "too many fields"),
        ("type,threshold\nA1,high\n", "not a number"),
        ("type,parent\nA1,A2\nA1,A3\n", "two parents"),
        ("type,parent\n", "no types"),
    ],
)
def test_a_bad_marker_table_is_refused(cli, sample, table, text, said):
    flags = ["--labels", "cell_type", "--name", "m", "--markers", table(text)]
    assert said in cli.error("train", sample.reference, *flags)


@pytest.mark.parametrize("name", ["immune", "immune-markers"])
def test_a_built_in_model_is_there_from_the_start_and_cannot_be_changed(cli, sample, name, tmp_path):
    description = cli.json("models", "show", name)["description"]
    assert all(node["ontology_id"].startswith("CL:") for node in description["tree"]["nodes"][1:])
    assert any("Zheng" in note for note in description["notes"])
    assert (ROOT / "models" / f"{name}.model").stat().st_size < 2_000_000
    assert "built-in" in cli.error("models", "delete", name)
    assert "built-in" in cli.error("train", sample.reference, "--labels", "cell_type", "--name", name)
    cli("models", "export", name, "--output", tmp_path / "copy.model")
    assert cli.json("models", "import", tmp_path / "copy.model", "--name", "copy")["description"] == description


@needs_shared
def test_a_lone_replica_labels_blood_with_the_built_in_model_and_rejects_pancreas(serve):
    primary = serve()
    replica = serve("--follow", primary.address).cli()
    primary.kill()
    flags = ["--model", "immune", "--labels", "cell_type"]
    assert replica.json("evaluate", real_set("pbmc_3k"), *flags)["strict_accuracy"] > 0.88
    assert replica.json("evaluate", real_set("pancreas_segerstolpe"), *flags)["unknown_detection_rate"] > 0.95


@needs_shared
def test_the_built_in_marker_model_takes_a_new_type(cli, table):
    added = table("type,markers\nCD34 progenitor,CD34 SPINK2 CYTL1 EGFL7 PRSS57\n")
    cli.train(real_set("pbmc_zheng_sorted"), "mine", "--markers", added, "--base", "immune-markers")
    result = cli.json("evaluate", real_set("pbmc_zheng_sorted"), "--model", "mine", "--labels", "cell_type")
    assert result["classifiers"][-1]["type"] == "CD34 progenitor"
    assert result["classifiers"][-1]["in_force"]["accuracy"] > 0.95


def test_a_misspelt_label_is_not_taken_for_negatives(cli, sample, table):
    flags = ["--labels", "cell_type", "--name", "m", "--markers", table(TABLE.replace("A2", "a2"))]
    assert "no cell has the label 'a2'" in cli.error("train", sample.reference, *flags)
