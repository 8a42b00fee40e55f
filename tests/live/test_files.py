"""Files as people save them, through the upload page."""

from playwright.sync_api import expect

from tests.engine.reading.test_files import DATA
from tests.engine.reading.test_sheets import book
from tests.live import pages
from tests.live.pages import button

# Each file's rows and fields.
SHAPES = {
    "alipay-gbk.csv": (10, 12),
    "deaths.xlsx": (10, 6),
    "type-me.xlsx": (10, 2),
    "unnamed-duplicated-columns.xlsx": (2, 4),
    "iris-google-doc.xlsx": (150, 5),
}
HEADERS = "下单日期 客户编号 商品名称 数量 单价 折扣 运费 实付金额 收货城市 销售渠道 订单状态 备注"


def content_of(name, rows, fields):
    """The public file, or else a stand-in of its shape."""
    if (path := DATA / "files" / name).exists():
        return path.read_bytes()
    table = [HEADERS.split()[:fields], *([str(row)] * fields for row in range(rows))]
    return book(table) if name.endswith("xlsx") else "\n".join(map(",".join, table)).encode("gbk")


def test_each_public_file_loads_with_its_rows_and_fields(site, open_page):
    (site.folder / "first.csv").write_text("n\n1\n")
    site.tagloom("load", "first.csv", "shop.first")
    site.start()
    page = open_page(site)
    pages.choose_password(page, site.welcome_link())
    for name, (rows, fields) in SHAPES.items():
        page.goto("/p/shop/uploads/")
        file = {
            "name": name,
            "mimeType": "application/octet-stream",
            "buffer": content_of(name, rows, fields),
        }
        page.get_by_label("File", exact=True).set_input_files(file)
        expect(page.get_by_text(f"{rows} rows, {fields} fields")).to_be_visible()
        button(page, "Load").click()
        expect(page.get_by_text(f"The table has {rows} rows.")).to_be_visible()
