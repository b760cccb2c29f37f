import pytest
from helpers import save, texture

from maizescan import MaizescanError
from maizescan.datasets.labels import right_answers
from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.sample import Sample


def lay_out(root, *names):
    for name in names:
        save(texture(0, (8, 8)), root / name)
    return root


def listed(root, data=""):
    return [(s.path.relative_to(root).as_posix(), s.label, s.split) for s in load_samples(root / data)]


@pytest.mark.parametrize(
    ("folder", "split"),
    [
        ("{}", ""),
        ("{}/day 2", ""),
        ("unzipped/{}", ""),
        ("farm of {0}/{0}", ""),
        ("Train/{}", "train"),
        ("train/train/{}", "train"),
        ("test_images/{}", "test"),
        ("valid/{}", "val"),
        ("{}/testing/day 2", "test"),
        ("unzipped/test/{}", "test"),
    ],
)
def test_folder_layouts(tmp_path, folder, split):
    expected = [(f"{folder.format(label)}/a.jpg", label, split) for label in ("healthy", "rust")]
    assert listed(lay_out(tmp_path, *(name for name, _, _ in expected))) == expected


def test_a_run_or_a_folder_of_unlabelled_photos_is_no_class(tmp_path):
    lay_out(tmp_path, "rust/a.jpg", "Unlabeled/b.jpg", "run/curves.png")
    (tmp_path / "run/run.json").touch()
    assert listed(tmp_path) == [("rust/a.jpg", "rust", ""), ("Unlabeled/b.jpg", "", "")]


def test_columns_of_ticks(tmp_path, capsys):
    (tmp_path / "m.csv").write_text("file,healthy,disease,checked,notes\na,1,0,yes,\nb,0,1.0e+00,,dim\nc,0,1,yes,\n")
    assert [s.label for s in load_samples(tmp_path / "m.csv", ["healthy", "disease"])] == ["healthy", *["disease"] * 2]
    assert "the label columns are healthy, disease, and not checked, notes" in capsys.readouterr().err


def test_ids_and_bookkeeping_are_no_labels(tmp_path):
    (tmp_path / "m.csv").write_text(
        "file,annotator,healthy,rust,sharp,plot_id\na,1,1,0,1,0\nb,2,0,1,1,1\nc,1,0,1,0,1\n"
    )
    assert [s.label for s in load_samples(tmp_path / "m.csv")] == ["healthy", "rust", "rust"]


@pytest.mark.parametrize("column", ["choice", "label", "what_is_wrong"])
def test_a_label_studio_export(tmp_path, column):
    lay_out(tmp_path, "upload/1/a.jpg", "leaves/b c.jpg")
    (tmp_path / "m.csv").write_text(
        f"annotation_id,annotator,{column},id,image,lead_time\n1,1,rust,1,/data/upload/1/a.jpg,1.5\n"
        '2,1,"{""choices"": [""blight"", ""rust""]}",2,/data/local-files/?d=home/leaves/b%20c.jpg,2\n'
    )
    assert listed(tmp_path, "m.csv") == [("upload/1/a.jpg", "rust", ""), ("leaves/b c.jpg", "blight|rust", "")]


def test_classes_match_by_name_across_splits(tmp_path):
    lay_out(tmp_path, "train/Leaf Spot/1.jpg", "train/Leaf Spot/2.jpg", "train/rust/1.jpg", "val/leaf_spot/1.jpg")
    assert [label for _, label, _ in listed(tmp_path)] == ["Leaf Spot", "Leaf Spot", "rust", "Leaf Spot"]
    assert len(load_samples(tmp_path, ["leaf-spot"])) == 3
    with pytest.raises(MaizescanError, match="no class 'smut'"):
        load_samples(tmp_path, ["smut"])


@pytest.mark.parametrize(
    "text",
    [
        "path,label,split\nrust/1.jpg,rust,train\nok/1.jpg,healthy,val\n",
        "\ufeffMy photos\n\nFilename;Class;Set\nrust\\1.jpg;rust;Training\n;;\n.\\ok\\1.jpg;healthy;VALID\n",
        "path,label,split\nC:\\Users\\me\\leaves\\rust\\1.jpg,rust,train\nOK\\1.JPG,healthy,val\n",
        "image, healthy, rust, split, note\nrust/1.jpg, 0, 1, train, wet\nok/1.jpg, 1, 0, val, dry\n",
        "Photo, maize survey\npath;label;partition\nrust/1.jpg;rust;train\nok/1.jpg;healthy;val\n",
        "image_id,healthy,rust,split\nrust/1,FALSE,TRUE,train\nok/1,x,,val\n",
    ],
)
def test_manifests_as_people_have_them(tmp_path, text):
    lay_out(tmp_path, "rust/1.jpg", "ok/1.jpg")
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    found = [(path.lower(), label, split) for path, label, split in listed(tmp_path, "m.csv")]
    assert found == [("rust/1.jpg", "rust", "train"), ("ok/1.jpg", "healthy", "val")]


@pytest.mark.parametrize("cell", ["ok/1.jpg", "C:\\leaves\\ok\\1.jpg"])
def test_a_missing_photo_is_not_replaced_by_its_namesake(tmp_path, cell):
    lay_out(tmp_path, "rust/1.jpg")
    (tmp_path / "m.csv").write_text(f"path,label\n{cell},healthy\n")
    readable, [(_, cause)] = sort_out_unreadable(load_samples(tmp_path / "m.csv"))
    assert (readable, cause) == ([], "There is no such file.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label,split\na.jpg,rust,holdout\n", "line 2: the split is 'holdout'"),
        ("path,label\n,rust\n", "line 2: the 'path' cell is empty"),
        ("path,notes\na.jpg,wet\n", "no 'label' column"),
        ("path,rust,ok\na,1,0\nb,0,1\nc,?,0\nd,1,0\n", r"line 4: '\?' in the column 'rust'"),
        ("filename,width,height,class,xmin,ymin,xmax,ymax\n", "object detection export"),
        ("path,annotator\na.jpg,1\n", "no 'label' column"),
        ("path,label,Label\na.jpg,rust,blight\n", "more than one column could be the label"),
        ('path,label\na.jpg,"[{""x"": 1, ""rectanglelabels"": [""rust""]}]"\n', "object detection export"),
        ('path,label\na.jpg,"{""rating"": 3}"\n', "line 2: .* is not a label"),
        ("path,label\n", "lists no photos"),
    ],
)
def test_a_faulty_manifest_says_where(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(MaizescanError, match=message):
        load_samples(tmp_path / "m.csv")


def test_a_roboflow_export(tmp_path):
    lay_out(tmp_path, "train/a_jpg.rf.01.jpg", "train/a_jpg.rf.02.jpg", "valid/b_jpg.rf.03.jpg")
    (tmp_path / "train/_classes.csv").write_text("filename, ok, rust\na_jpg.rf.01.jpg, 0, 1\na_jpg.rf.02.jpg, 0, 1\n")
    (tmp_path / "valid/_classes.csv").write_text("filename, rust, ok\nb_jpg.rf.03.jpg, 0, 1\n")
    first, copy, other = load_samples(tmp_path)
    assert [(s.label, s.split) for s in (first, copy, other)] == [("rust", "train"), ("rust", "train"), ("ok", "val")]
    assert first.unit == copy.unit != other.unit


@pytest.mark.parametrize(("name", "kind"), [("train/_annotations.coco.json", "COCO"), ("train/labels/a.txt", "YOLO")])
def test_a_detection_export_is_named_as_one(tmp_path, name, kind):
    lay_out(tmp_path, "train/images/a.jpg")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    with pytest.raises(MaizescanError, match=f"object detection export .{kind}"):
        load_samples(tmp_path)


def test_a_written_manifest_reads_back_from_another_folder(tmp_path):
    lay_out(tmp_path, "-photos/=a.jpg")
    sample = Sample(tmp_path / "-photos/=a.jpg", ("+rust", "blight"), "val", "g1", "farm", "field")
    for manifest in (tmp_path / "m.csv", tmp_path / "deep/down/m.csv"):
        write_manifest(manifest, [sample])
        (read,) = load_samples(manifest)
        assert read.path.samefile(sample.path)
        assert (read.labels, read.split, read.group, read.source) == (sample.labels, "val", "g1", "farm")


def test_damaged_is_any_sick_label_unless_it_is_a_label():
    samples = [Sample(None, labels) for labels in [("damaged",), ("Rust",), ()]]
    assert right_answers(samples, ["healthy", "rust", "spot"], ["rust", "spot"]).tolist() == [
        [False, True, True],
        [False, True, False],
        [False, False, False],
    ]
    assert right_answers(samples[:1], ["damaged", "rust"], ["damaged", "rust"]).tolist() == [[True, False]]


def test_a_total_at_the_foot_of_a_manifest_is_no_photo(tmp_path):
    lay_out(tmp_path, "1.png", "2.png")
    (tmp_path / "m.csv").write_text("path,rust,healthy\n1.png,1,0\n2.png,1,0\nTotal,2,0\n")
    assert listed(tmp_path, "m.csv") == [("1.png", "rust", ""), ("2.png", "rust", "")]
