from cyclegan.project.library import Library
from cyclegan.project.project import Project
from demo import shelf
from tests.songs import ROOT

SONG = ROOT / "assets/examples/swing-low.mid"


def test_long_songs_push_the_oldest_out_of_memory_and_it_comes_back_whole(tmp_path, monkeypatch):
    mine = shelf.Shelf(tmp_path, shelf.OpenWork(Library()))

    def opened(name):
        return mine.open_song(name, SONG.read_bytes(), Project(name, b"").settings)

    (first := opened("first.mid")).act({"do": "transfer"})
    monkeypatch.setattr(shelf, "MOST_OPEN_NOTES", 2 * len(first.opened.song.notes))
    second, third = opened("second.mid"), opened("third.mid")
    assert mine.find(second.path.stem) is second
    assert mine.find(third.path.stem) is third
    again = mine.find(first.path.stem)
    assert again is not first
    assert again.opened.project == first.opened.project
    assert again.opened.project.takes

    monkeypatch.setattr(shelf, "MOST_OPEN_NOTES", 1)
    assert mine.find(first.path.stem) is again
    assert mine.find(first.path.stem) is again
