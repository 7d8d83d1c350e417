import headless
import numpy as np
import pytest
from qgis.core import QgsProcessingException
from rasterio.transform import Affine
from scipy import ndimage
from walls import GRID, by_class, read, save_map

NAMES = ["lacuna", "moss", "sound"]


def survey():
    codes = np.full((200, 300), 3)
    codes[40:80, 40:100], codes[120:160, 60:90], codes[100:150, 180:240] = 1, 1, 2
    return codes


def compared(folder, later, names=NAMES, transform=GRID, **parameters):
    maps = {
        "INPUT": save_map(folder / "a.tif", survey(), NAMES),
        "LATER": save_map(folder / "b.tif", later, names, transform),
    }
    results = headless.run(
        "compare", OUTPUT=folder / "change.tif", STATISTICS=folder / "s.gpkg", **maps, **parameters
    )
    rows = by_class(folder / "s.gpkg")
    changes = {
        name: (rows[name]["gained_px"], rows[name]["lost_px"]) for name in ("lacuna", "moss")
    }
    return changes, (results["OFFSET_X_MM"], results["OFFSET_Y_MM"]), rows


def changed():
    later = survey()
    later[100:150, 240:260], later[120:160, 60:90], later[40:50, 40:100] = 2, 3, 2
    return later


CHANGES = {"lacuna": (0, 1200 + 600), "moss": (1000 + 600, 0)}


def test_growth_repair_and_a_change_of_kind_count_in_full(tmp_path):
    changes, offset, rows = compared(
        tmp_path, np.array([0, 3, 1, 2])[changed()], ["Moss ", "rest", "LACUNA"]
    )
    assert (changes, offset) == (CHANGES, (0, 0))
    assert [rows["moss"][name] for name in ("gained_m2", "lost_m2", "same_m2")] == pytest.approx(
        [0.0064, 0, 0.012]
    )
    assert read(tmp_path / "change.tif")[
        0, [5, 120, 120, 140, 45], [5, 200, 250, 70, 70]
    ].tolist() == [1, 2, 3, 4, 5]


def test_an_offset_is_reported_and_is_no_change(tmp_path):
    changes, offset, _ = compared(tmp_path, np.roll(changed(), (4, -7), (0, 1)))
    assert offset == pytest.approx((-14, -8))
    assert changes == CHANGES


def test_growth_on_one_side_is_no_offset(tmp_path):
    later = np.maximum.reduce([np.roll(survey() % 3, n, 1) for n in range(11)])
    changes, offset, _ = compared(tmp_path, np.where(later, later, 3))
    assert (changes, offset) == ({"lacuna": (800, 0), "moss": (500, 0)}, (0, 0))


def test_jitter_is_no_change_unless_the_tolerance_is_zero(tmp_path):
    later = ndimage.minimum_filter(survey(), 3)
    assert compared(tmp_path, later)[0] == {"lacuna": (0, 0), "moss": (0, 0)}
    assert compared(tmp_path, later, TOLERANCE=0)[0]["moss"] == (52 * 62 - 3000, 0)


def test_grids_may_differ_and_only_surface_surveyed_twice_counts(tmp_path):
    later = changed()[::2, ::2]
    later[:, 125:] = 0
    assert compared(tmp_path, later, transform=GRID * Affine.scale(2))[0] == CHANGES | {
        "moss": (500 + 600, 0)
    }


def test_surveys_of_different_things_are_refused(tmp_path):
    with pytest.raises(QgsProcessingException, match="no class of decay in common"):
        compared(tmp_path, survey(), ["1", "2", "sound"])


def test_the_later_area_is_true_and_a_change_map_is_not_measured_as_decay(tmp_path):
    moss = compared(tmp_path, ndimage.minimum_filter(survey(), 3))[2]["moss"]
    assert (moss["after_px"], moss["jitter_px"]) == (52 * 62, 52 * 62 - 3000)
    with pytest.raises(QgsProcessingException, match="is a change map"):
        headless.run("quantities", INPUT=tmp_path / "change.tif", OUTPUT=tmp_path / "q.gpkg")


@pytest.mark.parametrize(
    ("radii", "columns", "gained"), [((40, 43), (60, 60), None), ((6, 6), (40, 65), 109)]
)
def test_round_growth_counts_in_full_and_one_small_patch_is_no_offset(
    tmp_path, radii, columns, gained
):
    y, x = np.indices((120, 120))
    discs = [np.hypot(x - column, y - 60) < radius for radius, column in zip(radii, columns)]
    maps = {
        name: save_map(tmp_path / f"{name}.tif", 2 - disc, ["moss", "sound"])
        for name, disc in zip(("INPUT", "LATER"), discs)
    }
    headless.run("compare", OUTPUT=tmp_path / "change.tif", STATISTICS=tmp_path / "s.gpkg", **maps)
    assert by_class(tmp_path / "s.gpkg")["moss"]["gained_px"] == (
        gained or discs[1].sum() - discs[0].sum()
    )
