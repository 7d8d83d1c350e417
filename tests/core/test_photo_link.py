"""A map remembers its photo without naming the user."""

from pathlib import Path

from decaymap.core.maps.photo_link import PhotoLink


def test_the_home_folder_is_not_named_and_the_photo_is_still_found(tmp_path, monkeypatch):
    home = tmp_path / "account"
    photo = home / "Church" / "wall.tif"
    photo.parent.mkdir(parents=True)
    photo.write_bytes(b"pixels")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    link = PhotoLink.to(photo)
    assert link.path == "~/Church/wall.tif"
    assert link.find(Path("elsewhere", "map.tif")).samefile(photo)
