"""A file's letters survive, however many numbers stand around them."""

import pytest

import lossbounds as lb

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NAMES = [
    ("cp1252", "Température"),
    ("cp1252", "Größe"),
    ("cp1252", "Città"),
    ("cp1252", "Año"),
    ("cp1252", "Região"),
    ("cp1252", "Lämpötila"),
    ("cp1252", "Temp (°C)"),
    ("cp1252", "Price (£)"),
    ("mac_roman", "Température"),
    ("cp1250", "Wysokość"),
    ("cp1250", "Výška"),
    ("cp1250", "Hőmérséklet"),
    ("cp1254", "Sıcaklık"),
    ("cp1251", "Температура"),
    ("cp1253", "Θερμοκρασία"),
    ("cp932", "ポイント"),  # the second byte of the first character is a bar
    ("gb18030", "身高"),
    ("gb18030", "商品价格¥"),  # two of the last character's four bytes are digits
    ("cp949", "온도"),
]
TOWNS = [
    ("cp1252", ["Temp (°C)", "Zürich", "Köln", "Gießen"]),
    ("cp1252", ["ciudad", "León", "Logroño", "Almería"]),
    ("cp1252", ["stad", "Malmö", "Västerås", "Umeå"]),
    ("mac_roman", ["Größe", "Orléans", "Besançon", "Zürich"]),
    ("cp1250", ["miasto", "Łódź", "Kraków", "Gdańsk"]),
    ("cp1250", ["město", "Plzeň", "České Budějovice", "Přerov"]),
    ("cp1254", ["şehir", "İstanbul", "Muğla", "Diyarbakır"]),
    ("cp1251", ["город", "Москва", "Новосибирск", "Казань"]),
    ("cp1253", ["πόλη", "Αθήνα", "Θεσσαλονίκη", "Πάτρα"]),
    ("cp932", ["都市の名前", "東京", "さいたま", "大阪"]),
    ("gb18030", ["城市", "北京", "上海", "广州"]),
    ("cp949", ["도시", "서울", "부산", "인천"]),
]


@pytest.fixture
def read(tmp_path):
    def read(lines, saved_as):
        (path := tmp_path / "data.csv").write_text("\n".join(lines), saved_as)
        return lb.read_table(path)

    return read


@pytest.mark.parametrize("separator", ";|")
@pytest.mark.parametrize(("saved_as", "name"), NAMES)
def test_one_name_above_rows_of_numbers(saved_as, name, separator, read):
    rows = [f"{i}{separator}{i / 7:.2f}" for i in range(300)]
    assert list(read([f"id{separator}{name}", *rows], saved_as)) == ["id", name]


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize(("saved_as", "words"), TOWNS)
def test_a_column_of_words(saved_as, words, repeats, read):
    name, towns = words[0], words[1:] * repeats
    rows = [f"{town},{i / 7:.2f}" for i, town in enumerate(towns)]
    assert read([f"{name},y", *rows], saved_as)[name].tolist() == towns


@pytest.mark.parametrize("price", ["£{:.2f}", "£ {:.2f}", "€{:.2f}", "{:.2f} €"])
def test_a_column_of_prices(price, read):
    rows = [f"tea {i},{price.format(i / 4)}" for i in range(300)]
    assert read(["item,price", *rows], "cp1252").price.tolist() == [i / 4 for i in range(300)]


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("cell", ["w", "CO₂", "−4.25 °C", "é", "µ", "李", "вага", "さいたま"])
@pytest.mark.parametrize("place", [0, 1000])
def test_unicode_is_never_taken_for_anything_else(saved_as, cell, place, read):
    lines = ["x,word", *(f"{i},w" for i in range(1000))]
    lines[place] = f"{'x' if place == 0 else 7},{cell}"
    table = read(lines, saved_as)
    assert table.columns[0] == "x"
    assert cell == (table.columns[1] if place == 0 else table.word.iloc[-1])


def test_letters_that_come_late_in_a_long_file_count_too(read):
    towns = ["Orléans"] * 5000 + ["Łódź", "Gdańsk", "Białystok"] * 100
    assert read(["miasto,y", *(f"{town},1" for town in towns)], "cp1250").miasto.tolist() == towns
