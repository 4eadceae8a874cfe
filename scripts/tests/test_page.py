"""index.html in a real browser."""

import shutil

import pytest

import made_up
from layoutbench_tools.plot.main import main

webdriver = pytest.importorskip("selenium.webdriver")
By = pytest.importorskip("selenium.webdriver.common.by").By

NAME = '"></style><script>document.title = "ran"</script><b id=mine>'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs a browser: apt-get install chromium chromium-driver")
    folder = tmp_path_factory.mktemp("page")
    layouts, workloads = ["double_pointer", NAME], [NAME, "scale", "chase"]
    document = made_up.report([made_up.shape(NAME)], layouts, workloads=workloads, device=NAME)
    document["advice"][0].update(code=NAME, lines=[NAME])
    made_up.spoil(made_up.find(document, workload="chase"), "failed", NAME)
    assert main([made_up.write(document, folder / "a.json"), "-o", str(folder / "out")]) == 0
    alone = (folder / "out/index.html").rename(folder / "alone.html")

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # Containers have no sandbox and little shared memory; no host name resolves, as when offline.
    for flag in ["headless", "no-sandbox", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        chrome.set_window_size(1400, 900)
        chrome.get(alone.as_uri())
        yield chrome


def each(browser, selector, expression):
    script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
    return browser.execute_script(script, selector)


def shown(browser, selector):
    found = browser.find_elements(By.CSS_SELECTOR, selector)
    return [element.text for element in found if element.is_displayed()]


@pytest.fixture
def table(browser):
    each(browser, "#all", "e.open = true")


def test_the_page_stands_alone_with_the_map_first_and_no_picture_open(browser):
    assert browser.get_log("browser") == []
    assert each(browser, "img", "e.naturalWidth > 0") == [True] * 7
    assert each(browser, "img", "e.closest('details').open") == [False] * 7
    assert each(browser, ".cell", "e.getBoundingClientRect().bottom < 400") == [True] * 2
    assert len(shown(browser, ".case")) == 1


def test_a_cell_leads_to_its_reason_its_table_its_code_and_its_pictures(browser):
    browser.find_elements(By.CLASS_NAME, "cell")[1].click()
    [case] = shown(browser, ".case")
    for part in ["scale on", "Its upload is faster.", "double_pointer (textbook)", "rows(host);"]:
        assert part in case
    browser.find_element(By.CSS_SELECTOR, ".case:target summary").click()
    assert each(browser, "details[open] img", "e.alt.startsWith('Where does')") == [True]


def test_a_users_text_stays_text(browser):
    assert browser.title == f"layoutbench: {NAME} (cuda)"
    assert browser.find_elements(By.ID, "mine") == []
    browser.find_element(By.CLASS_NAME, "cell").click()
    assert shown(browser, "pre") == [NAME]
    for selector in [".cell span", ".case .answer", "#all td"]:
        assert each(browser, selector, "e.textContent")[0] == NAME


@pytest.mark.parametrize("descending", [False, True])
def test_the_table_sorts_by_value_with_empty_cells_last(browser, table, descending):
    browser.find_element(By.XPATH, "//button[.='Shape']").click()
    for _ in range(1 + descending):
        browser.find_element(By.XPATH, "//button[.='Median']").click()
    *times, failed = each(browser, "#all td:nth-child(6)", "parseFloat(e.dataset.value) || null")
    assert (len(times), failed) == (40, None)
    assert times == sorted(times, reverse=descending)


def test_the_table_filters(browser, table):
    box = browser.find_element(By.TAG_NAME, "input")
    box.send_keys("Chase failed")
    assert each(browser, "#all tbody tr:not([hidden])", "e.className") == ["failed caveat"]
    box.send_keys(webdriver.Keys.BACKSPACE * 12)
    assert each(browser, "tr[hidden]", "e") == []


def test_the_page_fits_a_phone(browser):
    browser.set_window_size(400, 800)
    browser.find_element(By.CLASS_NAME, "cell").click()
    each(browser, "details", "e.open = true")
    assert each(browser, "html", "e.scrollWidth <= e.clientWidth") == [True]
