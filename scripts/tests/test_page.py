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
    document = made_up.report([made_up.shape(NAME)], ["double_pointer", NAME], device=NAME)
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


def test_the_page_stands_alone_with_the_advice_first(browser):
    assert browser.get_log("browser") == []
    assert each(browser, "img", "e.naturalWidth > 0") == [True] * 5
    assert browser.find_element(By.TAG_NAME, "h2").text == "Advice"
    assert "Its upload is faster." in browser.find_element(By.TAG_NAME, "details").text


def test_a_users_text_stays_text(browser):
    assert browser.title == f"layoutbench: {NAME} (cuda)"
    assert browser.find_elements(By.ID, "mine") == []
    assert browser.find_element(By.TAG_NAME, "td").text == NAME


@pytest.mark.parametrize("descending", [False, True])
def test_the_table_sorts_by_value_with_empty_cells_last(browser, descending):
    browser.find_element(By.XPATH, "//button[.='Shape']").click()
    for _ in range(1 + descending):
        browser.find_element(By.XPATH, "//button[.='Median']").click()
    *times, failed = each(browser, "td:nth-child(6)", "parseFloat(e.dataset.value) || null")
    assert (len(times), failed) == (36, None)
    assert times == sorted(times, reverse=descending)


def test_the_table_filters(browser):
    box = browser.find_element(By.TAG_NAME, "input")
    box.send_keys("Chase failed")
    assert each(browser, "tbody tr:not([hidden])", "e.className") == ["failed caveat"]
    box.send_keys(webdriver.Keys.BACKSPACE * 12)
    assert each(browser, "tr[hidden]", "e") == []


def test_the_page_fits_a_phone(browser):
    browser.set_window_size(400, 800)
    assert each(browser, "html", "e.scrollWidth <= e.clientWidth") == [True]
