"""Text files as people save them give the same rows as a clean one, or say why not."""

import pytest

from descent_lab.errors import Refusal

CLEAN = "area,price\n1200,234.5\n850,-150.25\n2000,4100\n45,0.75\n"
BODY = CLEAN.split("\n", 1)[1]
ROWS = [[1200, 234.5], [850, -150.25], [2000, 4100], [45, 0.75]]


def each_line(template):
    return "".join(template.format(*line.split(",")) + "\n" for line in CLEAN.splitlines())


def prices(*cells):
    return "area\tprice\n" + "".join(f"{r[0]}\t{c}\n" for r, c in zip(ROWS, cells, strict=True))


SAME = {
    "tabs": each_line("{}\t{}"),
    "semicolons": each_line("{};{}"),
    "one space": each_line("{} {}"),
    "aligned": each_line("  {:>8} \t{:>10} "),
    "markdown": each_line("| {} | {} |").replace("|\n", "|\n|---|---|\n", 1),
    "padding": each_line(" {} , {} "),
    "all quoted": each_line('"{}", "{}"'),
    "trailing separator": each_line("{},{},"),
    "empty first column": each_line(",{},{}"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n850", "\n  \n,\n850") + ",\n\n",
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": ("Données de l'année passée\n" + CLEAN).encode("cp1252"),
    "title": "House prices, 2024\n\nSurvey of 4 houses,\n" + CLEAN,
    "export details": "Source,Land registry\nRows,4\n\n" + CLEAN,
    "comments": "# made by hand, 2024\n# 1, 2\n" + CLEAN,
    "many comments": "".join(f"# station {at}, 2\n" for at in range(300)) + CLEAN,
    "lists in cells": "tags," + CLEAN.replace("\n", "\n1;2;3,", 4),
    "commented names": "# " + each_line("{} {}"),
    "separator line": "sep=;\n" + each_line("{};{}"),
    "group names": "House,\n" + CLEAN,
    "units row": "area,price\n(m²),[USD]\n" + BODY,
    "repeated names": CLEAN.replace("\n2000", "\narea,price\n2000"),
    "footnote": CLEAN + "\nSource: the land registry\n",
    "totals": CLEAN + "Total,4185\nAverage,1046.25\n",
    "statistics": "n," + CLEAN.replace("\n", "\nn,", 4) + "Min,45,1\nMax,9,9\nMean,5,5\nSD,3,3\n",
    "subtotals": CLEAN.replace("\n2000", "\nSubtotal,84.25\n2000") + "Total price,4185\n",
    "pounds": prices("£234.50", "-£150.25", "£4,100", "£0.75").encode("cp1252"),
    "unnamed index": ",area,price\n" + "".join(f"{i},{a},{p}\n" for i, (a, p) in enumerate(ROWS)),
    "r row names": "area,price\n" + "".join(f"{i},{a},{p}\n" for i, (a, p) in enumerate(ROWS, 1)),
    "line break in a cell": each_line('{},{},"a\nb, c"'),
    "stray quote": each_line("{},{},x").replace("234.5,x", '234.5,"5 inch'),
    "omitted last cells": "area,price,remark\n" + BODY.replace("4100", "4100,dear"),
    "decimal commas": each_line("{};{}").replace(".", ","),
    "quoted decimal commas": each_line('{},"{}"').replace(".", ","),
    "spaced decimal commas": each_line("{},0 {}").replace("area,0", "area").replace(".", ","),
    "thousands commas": prices("234.5", "-150.25", "4,100", "0.75"),
    "thousands points": prices("234,5", "-150,25", "4.100,00", "0,75"),
    "thousands spaces": prices("234,5", "-150,25", "4\xa0100", ",75"),
    "thousands apostrophes": prices("234.5", "-150.25", "4'100", ".75"),
    "dollars": prices("$234.50", "-$150.25", "$4,100", "0.75"),
    "euros": prices("234,50 €", "-150,25 €", "4.100,00 €", "0,75 €"),
    "accounting": prices("$ 234.50", "$ (150.25)", "$ 4,100.00", "$ 0.75"),
    "percent": prices("234.5%", "−150.25%", "4100 %", "0.75%"),
    "units": prices("234.5 kg", "150.25- kg", "4100kg", "0.75 kg"),
    "exponents": prices("2.345E+02", "-1.5025e2", "４１００", "7,5e-1"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_gives_the_rows_of_the_clean_file(read, content):
    assert read(content).rows("area", "price") == ROWS


@pytest.mark.parametrize("above", ["", "A title\n", "# two columns, both numbers\n"])
def test_without_names_no_row_is_lost(read, above):
    table = read(above + BODY)
    assert table.rows("column 1", "column 2") == ROWS


def test_a_title_with_a_comma_does_not_make_it_the_separator(read):
    table = read("Prices, Berlin\n1,5;a;7;2\n2,5;b;8;3\n")
    assert table.rows("column 1", "column 3") == [[1.5, 7], [2.5, 8]]


def test_header_option_overrides_the_guess(read):
    assert read(BODY, header=True).names == ["1200", "234.5"]
    assert read("a,b\n" + CLEAN, header=1).names == ["a", "b"]
    table = read("about 5,7\n" + BODY)
    assert "taken as column names" in table.about.notes[0]
    assert read("about 5,7\n" + BODY, header=False).about.rows == 5


def test_years_can_be_names(read):
    assert read("country,2019,2020\nPeru,3,4\nChad,5,6\n").rows("2019", "2020") == [[3, 4], [5, 6]]


@pytest.mark.parametrize(
    "names", ["2019 sales,2020 sales", "100m,200m", "0,1,2", "400,410,420,430,440"]
)
def test_other_names_that_hold_numbers(read, names):
    row = ",".join(["1.5"] * len(names.split(",")))
    table = read(f"{names}\n{row}\n{row}\n")
    assert (table.names, table.about.rows) == (names.split(","), 2)
    assert "taken as column names" in table.about.notes[0]


def test_years_are_names_over_an_empty_row_too(read):
    assert read("land,2019,2020\nAruba,,\nChad,5,6\n").rows("2019", "2020") == [[5, 6]]


def test_a_first_row_of_words_does_not_displace_the_names(read):
    table = read("name,city,mark\nAnn,Rome,absent\nBob,Oslo,2\nCy,Bern,4\nDi,Rome,5\n")
    assert (table.names, table.left_out) == (["name", "city", "mark"], [(2, "no numbers")])


@pytest.mark.parametrize(
    ("encoding", "codec", "words"),
    [
        ("Windows-1251", "cp1251", "площадь цена да нет"),
        ("windows-1250", "cp1250", "výška płeć muž žena"),
        ("shift_jis", "cp932", "面積 ①価格 はい いいえ"),
        ("gbk", "gbk", "面积 价格 是 否"),
        ("mac-roman", "mac_roman", "Größe année été hiver"),
    ],
)
def test_another_code_page_is_mentioned_and_can_be_named(read, encoding, codec, words):
    x, y, yes, no = words.split()
    content = f"{x};{y}\n1;{yes}\n2;{no}\n".encode(codec)
    assert "set the encoding" in read(content).about.notes[0]
    table = read(content, encoding=encoding)
    assert (table.rows(x, y, positive=yes), table.about.notes) == ([[1, 1], [2, 0]], [])


CODE_PAGES = {
    "cp1252": "Fläche;Preis âge;durée año;población preço;área Høyde;År area(m²);£ °C;€ µg;città "
    "España;x Genève;x Tromsø;x",
    "cp1250": "výška;váha piętro;płeć terület;idő",
    "cp1251": "рост;вес Год;Выручка",
    "cp1253": "εμβαδόν;τιμή",
    "cp1254": "yaş;ağırlık",
    "cp1255": "שטח;מחיר",
    "cp1256": "المساحة;السعر",
    "cp874": "พื้นที่;ราคา",
    "cp932": "面積;価格",
    "gbk": "身高;体重",
    "cp950": "面積;價格",
    "cp949": "면적;가격",
    "utf-8": "é;x цена;x 面积;价格",
    "utf-16-le": "Größe;x",
}


@pytest.mark.parametrize("codec", CODE_PAGES)
def test_common_code_pages_are_recognized(read, codec):
    for names in CODE_PAGES[codec].split():
        content = names + "\n" + "".join(f"{at};{at * 3},5\n" for at in range(40))
        assert read(content.encode(codec)).names == names.split(";")


def test_every_documented_encoding_and_others_can_be_named(read):
    pages = [f"windows-{page}" for page in (*range(1250, 1259), 874)]
    for name in (*pages, "utf-8", "mac-roman", "shift-jis", "gbk", "big5", "euc-kr", "koi8-r"):
        assert read(CLEAN, encoding=name).rows() == ROWS
    assert read(CLEAN.encode("utf-8-sig"), encoding="utf-8").names == ["area", "price"]
    with pytest.raises(Refusal, match="not utf-16"):
        read(CLEAN, encoding="utf-16")


def test_names_stay_text_and_distinct(read):
    table = read("<b>x</b>,=1+1, größe ,größe,\n1,2,3,4,5\n")
    assert table.names == ["<b>x</b>", "=1+1", "größe", "größe (2)", "column 5"]


@pytest.mark.parametrize("mark", ["", "?", "NA", "n/a", "NaN", "-", "inf", "#DIV/0!", "about 7"])
@pytest.mark.parametrize("line", [2, 4])
def test_a_gap_costs_its_row_only_where_its_column_is_used(read, mark, line):
    lines = ["a,b,c", "1,2,3", "4,5,6", "7,8,9"]
    lines.insert(line - 1, f"{mark},0,1")
    table = read("\n".join(lines))
    assert table.rows("a", "b") == [[1, 2], [4, 5], [7, 8]]
    assert len(table.rows("b", "c")) == 4
    assert [(gap.line, gap.text) for gap in table.about.columns[0].gaps] == [(line, mark)]
    assert f"line {line}" in table.source("a", "b").notes[-1]


def test_every_line_left_out_has_its_reason(read):
    table = read("Report\nn,x,y\na,1,2\nb,3,4,5\nn,x,y\nc,5,6\nd,7,9\nTotal,13,17\n")
    assert table.left_out == [
        (1, "above the table"),
        (4, "4 cells instead of 3"),
        (5, "no numbers"),
        (8, "a row of totals"),
    ]


def test_totals_without_a_label_are_found_by_their_sums(read):
    table = read("x,y\n1,3\n2,5\n3,8\n4,9\n5,11\n15,36\n")
    assert table.left_out == [(7, "the sum of the rows above")]


def test_a_last_row_is_no_total_if_it_has_a_zero_under_other_numbers(read):
    rows = "5,0,0\n3,1,0\n8,0,0\n2,0,1\n4,0,0\n"
    assert read("visits,a,b\n" + rows + "0,1,1\n").left_out == []
    assert read("visits,a,b\n" + rows + ",1,1\n").left_out == [(7, "the sum of the rows above")]


def test_total_as_a_name_is_kept_and_mentioned(read):
    table = read("firm,x,y\nShell,1,2\nTotal,3,4\nEni,5,7\n")
    assert table.about.rows == 3
    assert "line 3" in table.about.notes[0]


@pytest.mark.parametrize("labels", ["Average Good Poor Average", "Ann Bob Cy Max", "NY SD SD SD"])
def test_last_rows_that_only_sound_like_statistics_are_kept(read, labels):
    rows = "".join(f"{label},{at},{at * at}\n" for at, label in enumerate(labels.split()))
    assert read("kind,x,y\n" + rows).about.rows == 4


def test_another_unit_is_not_mixed_in(read):
    table = read("x,y\n1,2 kg\n2,3 kg\n3,900 g\n4,5 kg\n5,6 kg\n")
    assert table.rows() == [[1, 2], [2, 3], [4, 5], [5, 6]]
    assert table.about.columns[1].gaps[0].reason == "not in the column's unit"


@pytest.mark.parametrize(
    ("content", "as_point", "as_comma"),
    [
        ('x,y\n"27,3",25.461\n"28,1",1.002\n', 25.461, 25461),
        ("x;y\n1;25.461\n2;1.002\n", 25.461, 25461),
        ("x\ty\n1\t1.200\n2\t850\n", 1.2, 1200),
        ("x\ty\n1\t1.200 €\n2\t12.000 €\n", 1.2, 1200),
        ('x,y\n1,"1,200"\n2,"3,400"\n', 1200, 1.2),
    ],
)
def test_a_two_way_column_is_refused_until_settled(read, content, as_point, as_comma):
    with pytest.raises(Refusal, match="two ways") as refusal:
        read(content).rows()
    assert refusal.value.field == "data.y"
    cause = refusal.value.message.removesuffix(
        " Read the file again with decimal set to “.” or “,”."
    )
    assert refusal.value.details == {"cause": cause, "choices": [".", ","], "option": "decimal"}
    point, comma = read(content, decimal=".").rows(), read(content, decimal=",").rows()
    assert (point[0][1], comma[0][1]) == (as_point, as_comma)
    assert point[0][0] == comma[0][0]


def test_three_decimals_in_a_plain_file_are_decimals(read):
    assert read("x,y\n1.234,2.345\n3.456,4.567\n").rows() == [[1.234, 2.345], [3.456, 4.567]]


def test_labels_ignore_case_and_padding(read):
    table = read("x,y\n1,fire \n2,Not  fire\n3, FIRE\n4,not fire\n5,\n")
    assert table.rows(positive="Fire") == [[1, 1], [2, 0], [3, 1], [4, 0]]
    assert table.source(positive="Fire").classes == ("Not fire", "fire")


def test_nd_is_a_state_among_labels_and_a_gap_among_numbers(read):
    table = read("state,lead,y\nND,ND,1\nMN,ND,2\nn.d.,ND,3\nnd,4,4\nMN,5,5\n")
    assert table.rows("state", "y") == [[1, 1], [0, 2], [1, 4], [0, 5]]
    assert table.rows("lead", "y") == [[4, 4], [5, 5]]


FILLER = 150_000  # Enough rows to need several batches.


def test_surprises_at_the_end_of_a_long_file_count(read):
    rows = "".join(f'{i},,yes,"1,200"\n' for i in range(FILLER))
    table = read("a,b,c,d\n" + rows + '#REF!,5,no,"2,5"\n1,2,3,4,5\n7,6,no,"3,5"\nTotal,11,,\n')
    assert table.rows("b", "d", "c", positive="no") == [[5, 2.5, 1], [6, 3.5, 1]]
    assert table.rows("a", "d")[0] == [0, 1.2]
    assert [gap.line for gap in table.about.columns[0].gaps] == [FILLER + 2]
    assert [line for line, _ in table.left_out] == [FILLER + 3, FILLER + 5]


def test_quoted_line_breaks_survive_the_cuts_between_batches(read):
    table = read("a,note,b\n" + "".join(f'{i},"one\n2,two\n3",{-i}\n' for i in range(FILLER)))
    assert table.rows("a", "b") == [[i, -i] for i in range(FILLER)]


REFUSED = {
    "empty": (b"", "empty"),
    "blank": (b" \n\n", "empty"),
    "names only": ("x,y\n", "not look like a table"),
    "one column": ("x\n1\n2\n", "two or more columns"),
    "prose": ("Dear all,\nthis is a letter.\n", "not look like a table"),
    "web page": ("<html><table><tr><td>1, 2</td></tr></table></html>", "a document"),
    "image": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
    "endless line": ("1" * 3_000_000, "line is over"),
    "too wide": ("1," * 3000 + "\n", "limit is 2,000"),
    "rows in one cell": ('"x,y"\n"1.5,2.5"\n"3.5,4.5"\n', "all in one cell"),
    "unquoted decimal commas": ("x,y\n1,5,2,5\n3,5,4,5\n", "names 2 columns"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_is_no_table_is_refused_and_leaves_nothing(read, tmp_path, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
