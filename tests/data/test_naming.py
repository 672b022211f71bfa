import pytest

from mlwidgets.data.naming import name_words, spaced


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("SalePrice", "sale price", "sale price"),
        (" sale__price (%)", "sale price", "sale price"),
        ("patientID2", "patient id2", "patient id"),
        ("IDNumber", "id number", "id number"),
        ("CO2Level", "co2 level", "co level"),
        ("AÑO_Gdańsk", "año gdańsk", "año gdańsk"),
        ("датаЗаказа", "дата заказа", "дата заказа"),
        ("用户ID", "用户 id", "用户 id"),
        ("दिन_संख्या", "दिन संख्या", "दिन संख्या"),
        (3, "3", ""),
    ],
)
def test_names_are_split_in_any_style_and_script(name, text, words):
    assert (spaced(name), name_words(name)) == (text, words.split())
