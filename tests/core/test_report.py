"""The condition report, against a wall whose figures are known, and against the other tools."""

import numpy as np
import pytest
from rasters import GRID, SHAPE, rectangle, save_map, save_raster, wall
from report_pages import Page
from surveys import editing, feature, line, painted

from decaymap.core import api
from decaymap.core.base.windows import Window
from decaymap.core.export.plate.symbols import NOT_SURVEYED
from decaymap.core.export.reports.blocks import Figures, Together
from decaymap.core.export.reports.definitions import DEFINITIONS
from decaymap.core.export.reports.details import Subject, window_around
from decaymap.core.export.reports.pictures import Photo, Region
from decaymap.core.legend.vocabulary import terms_by_id
from decaymap.core.settings.export import ReportSettings
from decaymap.core.survey.reading import open_survey
from decaymap.core.workflows.write_report import ReportInputs, write_report

# The wall is 1.0 x 0.6 m, and 10,000 pixels are 0.04 m².
CRUST = [(50, 50, 150, 150), (300, 200, 350, 250)]  # 10,000 and 2,500 pixels
SCALING = (100, 50, 200, 100)  # 5,000 pixels, half of them on the crust
RATES = (
    "class,treatment,category,unit,price (EUR)\n"
    "crust,Cleaning,1,m2,40000\n"
    "crust,Consolidation,1,patch,12.5\n"
    "scaling,Gluing,5,m2,333.33\n"
    "crack,Grouting,0,m,100\n"
)
MARKUP = '<script>alert(1)</script> & {x} "y"'


@pytest.fixture
def survey(tmp_path):
    """Found as above. Drawn: 2,500 more pixels of scaling, a crack of 0.4 m, and three zones."""
    path = tmp_path / "south.gpkg"
    maps = [
        painted(tmp_path / "crust.tif", "crust", *CRUST),
        painted(tmp_path / "scaling.tif", "scaling", SCALING),
    ]
    api.survey(maps, path, photo=save_raster(tmp_path / "photo.tif", wall()))
    with editing(path) as editor:
        editor.draw_patch("scaling", 400, 20, 450, 70)
        editor.draw("cracks", line((250, 50), (250, 250)), mean_mm=3)
        editor.draw("zones", rectangle(280, 180, 380, 280), name="crusted")  # a quarter
        editor.draw("zones", rectangle(380, 0, 500, 170), name="scaled")  # an eighth
        editor.draw("zones", rectangle(0, 200, 100, 300), name="clean")
    return path


@pytest.fixture
def rates(tmp_path):
    (tmp_path / "rates.csv").write_text(RATES, encoding="utf-8")
    return tmp_path / "rates.csv"


@pytest.fixture
def report(tmp_path):
    def write(surveys, **arguments):
        api.write_report(surveys, tmp_path / "report.html", **arguments)
        return Page(tmp_path / "report.html")

    return write


def test_the_summary_and_the_cost_come_first_and_the_settings_last(report, survey, rates):
    assert report(survey, rates=rates, notes="Scaffolding is needed.").headings == [
        "Summary",
        "Cost",
        "Notes",
        "Map",
        "Kinds of decay",
        "Zones, worst first",
        "How sure the figures are",
        "Appendix: method and settings",
    ]


def test_the_figures_are_those_of_the_wall(report, survey):
    page = report(survey)
    headlines = [page.headline(words) for words in ("surveyed", "decayed", "of cracks")]
    assert headlines == ["0.6000 m²", "0.0700 m²", "0.40 m"]
    assert page.headline("of the surface") == "11.7%"
    assert page.column("Class", "Area (m²)") == {
        "crust": "0.0500",
        "scaling": "0.0300",
        "sound": "0.5300",
        "Surveyed": "0.6000",
    }
    assert page.column("Mean width of the cracks", "Length (m)")["1 to 5 mm"] == "0.40"
    assert "0.0500 m² in 2 patches, or 8.33% of the surveyed surface." in page.texts
    assert "Kinds of decay overlap." in page.text
    assert DEFINITIONS["crust"] in page.texts


def test_joints_to_repoint_are_measured_and_drawn_apart_from_cracks(report, survey):
    with editing(survey) as editor:
        editor.draw("repointing", line((100, 280), (350, 280)))
    page = report(survey)
    assert (page.headline("of joints to repoint"), page.headline("of cracks")) == (
        "0.50 m",
        "0.40 m",
    )
    assert "Joints to repoint" in page.texts


def test_what_was_found_is_told_from_what_was_drawn(report, tmp_path, survey):
    origins = {
        row["Class"]: (row["Found"], row["Drawn"]) for row in report(survey).rows("Found", "Drawn")
    }
    assert origins == {
        "crust": ("0.0500 m²", "0.0000 m²"),
        "scaling": ("0.0200 m²", "0.0100 m²"),
        "crack, length": ("0.00 m", "0.40 m"),
    }

    cracked = tmp_path / "cracked.gpkg"
    found = feature(line((100, 101), (200, 101)), length_px=100)
    api.survey([painted(tmp_path / "c.tif", "crack", (100, 100, 200, 103))], cracked, lines=[found])
    with editing(cracked) as editor:
        editor.draw("cracks", line((300, 50), (300, 100)))
    lengths = report(cracked).rows("Found", "Drawn")[-1]
    assert (lengths["Found"], lengths["Drawn"]) == ("0.20 m", "0.10 m")


def test_the_cost_is_that_of_the_bill_row_by_row(report, survey, rates):
    page = report(survey, rates=rates)
    assert page.column("Treatment", "Amount (EUR)") == {
        "Cleaning": "2,000.00",
        "Consolidation": "25.00",
        "Gluing": "10.00",
        "Grouting": "40.00",
        "": "2,075.00",
    }
    assert page.headline("estimated cost") == f"{api.bill(survey, rates).total:,} EUR"
    by_zone = api.quantities(survey, rates=rates).by_zone.records()
    costs = {row["zone"]: f"{row['cost']:,.2f}" for row in by_zone if row["cost"]}
    assert page.column("Zone", "Cost") == {**costs, "whole surface": "2,075.00"}


def test_the_worst_zone_is_the_most_decayed_unless_categories_say_otherwise(report, survey, rates):
    by_share = report(survey).column("Zone", "Decayed (%)")
    assert list(by_share.items())[:2] == [("crusted", "25.0"), ("scaled", "12.3")]
    assert "clean" not in by_share
    assert next(iter(report(survey, rates=rates).column("Zone", "Progressive index"))) == "scaled"


def test_a_spot_check_gives_its_intervals_until_the_survey_changes(report, survey):
    assert "No spot check was made" in report(survey).text

    count = api.spot_check(survey).check.count
    api.answer_spots(survey, dict.fromkeys(range(1, count + 1), "crust"))
    check = api.spot_check(survey).check
    page = report(survey)
    intervals = page.column("Class", "Spot check (95% interval)")
    assert intervals["all decay"] == check.decayed.text.replace("\u00a0", " ")
    assert page.text.index("outside the spot check's interval") < page.text.index("Kinds of decay")

    with editing(survey) as editor:
        editor.draw_patch("crust", 0, 250, 50, 300)
    page = report(survey)
    assert "is stale" in page.text
    assert not page.rows("Spot check (95% interval)")


def test_several_elevations_add_up_and_share_their_classes(report, tmp_path, survey, rates):
    north = painted(tmp_path / "north.tif", "Kruste", (0, 0, 100, 100))
    page = report([survey, north, survey], rates=rates)
    assert page.column("Elevation", "Decayed (m²)") == {
        "south": "0.0700",
        "north": "0.0400",
        "Total": "0.1100",
    }
    assert page.column("Class", "Area (m²)")["crust"] == "0.0900"
    assert page.column("Elevation", "Amount (EUR)") == {
        "south": "2,075.00",
        "north": "1,612.50",
        "Total": "3,687.50",
    }
    assert {"Map: south", "Map: north"} <= set(page.headings)
    assert "south; north" in page.texts
    assert "0.67 m per m² surveyed" in page.text  # in the north, no cracks were looked for


def test_what_suits_one_elevation_only_is_refused_for_several(report, tmp_path, survey):
    north = tmp_path / "crust.tif"
    for arguments in ({"photo": tmp_path / "photo.tif"}, {"elevation": "South"}):
        with pytest.raises(api.DecayMapError, match="each has its own name, photo"):
            report([survey, north], **arguments)
    unscaled = save_map(tmp_path / "unscaled.tif", [[1, 2]], ["moss", "sound"], crs=None)
    with pytest.raises(api.DecayMapError, match="has no scale, so it cannot be added up"):
        report([survey, unscaled])
    assert report(unscaled).headline("decayed") == "1 pixels"


def test_the_report_has_a_language_of_its_own_and_the_log_keeps_its(report, survey, rates):
    log = []
    page = report(
        survey,
        rates=rates,
        language=api.Language.GERMAN,
        survey_date="2026-05-31",
        job=api.Job(info=log.append),
    )
    assert page.headline("geschätzte Kosten") == "2.075,00 EUR"
    assert page.column("Klasse", "Fläche (m²)")["Kruste"] == "0,0500"
    assert {"31.05.2026", "11,7 %", "außerhalb der Zonen"} <= set(page.texts)
    assert 'lang="de"' in page.source
    assert "the image is 1 m wide and 0.6 m high" in log[0]


def test_the_users_text_stays_text(report, tmp_path):
    class_map = painted(tmp_path / "map.tif", MARKUP, *CRUST)
    quoted = '"' + MARKUP.replace('"', '""') + '"'
    rates = tmp_path / "rates.csv"
    rates.write_text(f"class,treatment,price\n{quoted},{quoted},1\n", encoding="utf-8")
    typed = dict.fromkeys(["title", "notes", "site", "client", "author", "currency"], MARKUP)
    zones = [feature(rectangle(0, 0, 400, 300), name=MARKUP)]
    page = report(class_map, rates=rates, zones=zones, zone_field="name", **typed)
    assert "script" not in page.tags
    assert page.texts.count(MARKUP) >= 10


def test_typed_title_facts_leave_the_survey_alone_and_a_logo_must_be_a_picture(
    report, tmp_path, survey
):
    logo = save_raster(tmp_path / "logo.png", wall(), driver="PNG")
    before = survey.read_bytes()
    page = report(survey, site="Abbey", author="A. Rossi", logo=str(logo))
    assert survey.read_bytes() == before
    assert "Abbey" not in report(survey).text
    assert {"Abbey", "Signature: A. Rossi"} <= set(page.texts)
    assert "data:image/png" in page.source
    with pytest.raises(api.DecayMapError, match="use a PNG or JPEG file"):
        report(survey, logo=str(tmp_path / "photo.tif"))


def test_a_detectors_rest_is_not_passed_off_as_sound(report, tmp_path):
    api.detect_moss(save_raster(tmp_path / "photo.tif", wall()), tmp_path / "moss.tif")
    assert "only this was looked for: moss." in report(tmp_path / "moss.tif").text


def figures_of(survey, folder):
    with open_survey(survey, api.Job()) as opened:
        written = write_report(ReportInputs(opened), folder / "r.html", ReportSettings(), api.Job())
    groups = [block for block in written.document.blocks if isinstance(block, Together)]
    rows = [block for group in groups for block in group.blocks if isinstance(block, Figures)]
    return [row.figures for row in rows]


def test_the_map_is_cropped_to_the_survey_and_veils_what_is_not_surveyed(tmp_path):
    codes = np.zeros(SHAPE, int)
    codes[:100, :200] = 1
    codes[20:70, 100:150] = 0
    codes[20:40, 20:40] = 2
    api.survey([save_map(tmp_path / "m.tif", codes, ["sound", "moss"])], tmp_path / "s.gpkg")
    ((wall_map,), (small_map,)) = figures_of(tmp_path / "s.gpkg", tmp_path)
    for figure, width_mm in ((wall_map, 174), (small_map, 56)):
        regions = [mark for mark in figure.picture.marks if isinstance(mark, Region)]
        (veil,) = [region.rings for region in regions if region.fill == NOT_SURVEYED]
        mm_per_pixel = width_mm / 204  # with a border of 2% where the image has room for it
        hole_corner = np.array([100, 20]) * mm_per_pixel
        assert np.hypot(*(veil.points - hole_corner).T).min() < 0.5


def test_a_detail_view_shows_the_photo_at_the_largest_patches(tmp_path):
    photo = np.full((3, *SHAPE), 90, np.uint8)
    photo[0, 200:260, 400:460] = 250
    photo[2, 20:50, 20:50] = 250
    class_map = painted(tmp_path / "m.tif", "lacuna", (20, 20, 50, 50), (400, 200, 460, 260))
    api.survey([class_map], tmp_path / "s.gpkg", photo=save_raster(tmp_path / "p.tif", photo, GRID))
    _, (_, *details) = figures_of(tmp_path / "s.gpkg", tmp_path)
    captions = [figure.caption.replace("\u00a0", " ") for figure in details]
    assert captions == ["1: a patch of 144.0 cm²", "2: a patch of 36.0 cm²"]
    photos = [mark for each in details for mark in each.picture.marks if isinstance(mark, Photo)]
    assert [(each.rgb == 250).sum((1, 2)).tolist() for each in photos] == [
        [3600, 0, 0],
        [0, 0, 900],
    ]


def test_a_view_stays_within_its_limits_and_holds_its_subjects_border():
    random = np.random.default_rng(0)
    for _ in range(300):
        limits = Window(7, 11, *(random.integers(20, 4000, 2).tolist()))
        top, bottom = sorted(random.integers(limits.top, limits.bottom, 2).tolist())
        left, right = sorted(random.integers(limits.left, limits.right, 2).tolist())
        row = (top + bottom) // 2
        view = window_around(
            Subject(1, Window(top, left, bottom + 1, right + 1), (row, left)), limits
        )
        assert limits.top <= view.top <= row < view.bottom <= limits.bottom
        assert limits.left <= view.left <= left < view.right <= limits.right


def test_every_term_for_decay_has_a_definition():
    assert set(DEFINITIONS) == {term.id for term in terms_by_id().values() if term.decay}
