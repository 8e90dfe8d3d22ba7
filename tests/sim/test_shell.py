import contextlib
import io
import re
import shlex
import shutil
import subprocess
from importlib.resources import files

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from dejatap.sim.shell.syntax import ShellSyntaxError, parse
from tests.support.rig import until

SHOP = "com.example.shop"
QUICK = settings(
    derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
SCRIPTS = [
    r"""printf '[%s][%s][%s]' 'a b'"c d" e\ f '' """,
    "false && echo no || echo yes; true || echo no && echo again",
    'x="a  b"; echo $x "$x" \'$x\' ${x}y "$(echo "$x" | wc -w)" `echo back`',
    "printf 'one\\ntwo\\nthree\\n' | grep -E 'o|x' | head -n 1",
    "printf 'a\\nb\\nc\\n' | grep -A1 'a\\|z' | tail -1; echo q | grep z; echo $?",
    "(exit 3); echo $?; ! false; echo $?; { echo a; echo b; } | wc -l",
    "if [ -z '' ]; then echo a; else echo b; fi; for n in 1 2; do echo $n; done # note",
    'echo "\\$5 \\"q\\" a\\$" $ a#b; nothing-here 2>/dev/null; echo $?',
    "echo k=v | cut -d= -f2 | tr v w; echo 你好 | base64 | base64 -d",
]


def open_search(rig):
    rig.sh(f"am start -n {SHOP}/.ui.Splash")
    rig.phone.control("settle")
    rig.sh("input tap 400 150")
    rig.phone.control("settle")


def typed(rig):
    return "".join(rig.phone.state()["apps"][SHOP]["fields"].values())


@pytest.mark.skipif(not shutil.which("sh"), reason="no sh to compare with")
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_prints_what_a_real_sh_prints(rig, script):
    real = subprocess.run(["sh", "-c", script], capture_output=True).stdout
    assert rig.adb("shell", script).stdout == real.replace(b"       ", b"")


@QUICK
@given(st.text(st.sampled_from("ab 你'\"\\$`(){};&|<>#!*\n%-"), min_size=1))
def test_quoted_text_stays_text(rig, text):
    rig.sh(f"true {shlex.quote(text)}")
    assert rig.phone.commands()[-1] == ["true", text]


@settings(QUICK, max_examples=300)
@given(st.lists(st.sampled_from([*"'\"\\$`(){};&|<>#! \nx", "if ", "for ", "then ", "fi", "do "])))
def test_any_line_parses_or_is_a_syntax_error(pieces):
    with contextlib.suppress(ShellSyntaxError):
        assert all(pipeline.commands for pipeline in parse("".join(pieces)))


def test_unquoted_text_runs_as_commands_and_is_on_record(rig):
    open_search(rig)
    assert "reboot: inaccessible or not found" in rig.sh("input text a$(whoami);reboot")
    assert rig.phone.commands()[-3:] == [["whoami"], ["input", "text", "ashell"], ["reboot"]]


def test_a_line_with_a_syntax_error_runs_nothing(rig):
    assert "no closing quote" in rig.sh("input tap 1 1; input text it's")
    assert rig.phone.inputs() == []


def test_redirects_write_and_append_to_the_phone_s_files(rig):
    assert rig.sh("echo a >/sdcard/f; nope >>/sdcard/f 2>&1; wc -l </sdcard/f") == "2"
    assert rig.sh("rm /sdcard/f*; [ -e /sdcard/f ] || echo gone") == "gone"


def test_input_text_types_ascii_presses_enter_and_fails_on_chinese(rig):
    open_search(rig)
    failed = rig.adb("shell", "input text 'a帐篷'")
    assert failed.returncode == 255 and b"NullPointerException" in failed.stderr
    rig.sh("input text 'a%sb\n'")
    assert rig.phone.state()["apps"][SHOP]["searches"] == ["a b"]


def test_ctrl_a_and_delete_empty_a_field(rig):
    open_search(rig)
    rig.sh("input text old; input keycombination 113 29; input keyevent DEL KEYCODE_X")
    assert typed(rig) == "x"


def test_a_failed_dump_exits_0_and_leaves_the_old_file(rig):
    assert rig.sh("uiautomator dump") == "UI hierchary dumped to: /sdcard/window_dump.xml"
    old = rig.sh("cat /sdcard/window_dump.xml")
    assert "\n" not in old and "com.android.systemui" not in old
    open_search(rig)
    rig.phone.arm("never_idle")
    failed = rig.adb("shell", "uiautomator dump")
    assert (failed.returncode, failed.stderr) == (0, b"ERROR: could not get idle state.\n")
    assert rig.sh("cat /sdcard/window_dump.xml") == old
    assert SHOP in rig.sh("uiautomator dump /dev/tty")


def test_starting_the_wrong_activity_prints_an_error_and_exits_0(rig):
    done = rig.adb("shell", f"am start -n {SHOP}/.MainActivity")
    assert done.returncode == 0 and b"does not exist" in done.stderr
    assert rig.phone.inputs() == []
    component = rig.sh(f"cmd package resolve-activity --brief {SHOP} | tail -n 1")
    assert "Status: ok" in rig.sh(f"am start -W -n {component}")
    assert rig.device.app_current().package == SHOP


def test_monkey_turns_auto_rotate_on(rig):
    rig.device.app_start(SHOP)
    assert rig.phone.state()["front"] == SHOP
    assert rig.sh("settings get system accelerometer_rotation") == "1"


def test_an_app_s_apk_can_be_pulled_and_installed_again(rig, tmp_path):
    rig.adb("pull", rig.device.app_info(SHOP).path, tmp_path / "shop.apk")
    assert {"好物", "Haowu"} <= {
        word.decode()
        for word in re.findall("好物|Haowu".encode(), (tmp_path / "shop.apk").read_bytes())
    }
    rig.adb("uninstall", SHOP)
    assert SHOP not in rig.device.list_packages()
    assert b"Success" in rig.adb("install", tmp_path / "shop.apk").stdout
    assert SHOP in rig.device.list_packages()


def test_installing_a_real_apk_is_on_record_and_brings_its_keyboard(rig):
    rig.adb("install", files("uiautomator2") / "assets" / "app-uiautomator.apk")
    assert rig.phone.state()["system"]["installs"] == ["com.github.uiautomator"]
    assert "com.github.uiautomator/.AdbKeyboard" in rig.sh("ime list -s -a")


def test_the_date_is_the_phone_s_own(rig):
    rig.phone.control("set_clock", epoch=1_800_000_000)
    assert rig.sh("date '+%F %H %z'") == "2027-01-15 16 +0800"


def test_getevent_shows_a_person_s_touch_and_not_an_injected_one(rig):
    assert "ABS_MT_POSITION_X     : value 0, min 0, max 4095" in rig.sh("getevent -lp")
    with rig.device.shell("getevent -lt -c 8", stream=True) as stream:
        until(lambda: stream.conn.recv(1))
        rig.sh("input tap 1 1")
        rig.phone.touch(540, 600)
        events = re.findall(r"EV_\w+ +(\w+) +(\w+)", stream.read_until_close())
    assert events[1:4] == [
        ("ABS_MT_POSITION_X", "00000801"),
        ("ABS_MT_POSITION_Y", "00000400"),
        ("BTN_TOUCH", "DOWN"),
    ]
    assert events[5] == ("ABS_MT_TRACKING_ID", "ffffffff")


def picture(data):
    return Image.open(io.BytesIO(data[data.index(b"\x89PNG") :]))


def test_an_old_phone_has_no_exit_status_and_spoils_binary_output(rig):
    rig.reset(profile="old")
    done = rig.adb("shell", "echo a; false")
    assert (done.stdout, done.returncode) == (b"a\r\n", 0)
    assert rig.adb("shell", "screencap -p").stdout.startswith(b"\x89PNG\r\r\n")
    assert picture(rig.adb("exec-out", "screencap -p").stdout).size == (1080, 2400)
    assert "mResumedActivity: " in rig.sh("dumpsys activity activities")
    assert "Unknown command" in rig.sh("input keycombination 113 29")


def test_a_new_phone_names_its_focus_only_in_the_whole_window_dump(rig):
    rig.reset(profile="new")
    assert "mCurrentFocus" not in rig.sh("dumpsys window windows")
    assert "launcher" in rig.sh("dumpsys window | grep mCurrentFocus")


def test_a_foldable_warns_and_captures_its_dark_display_unless_told_which(rig):
    rig.reset(profile="foldable")
    data = rig.adb("exec-out", "screencap -p").stdout
    assert data.startswith(b"[Warning] Multiple displays") and not picture(data).getbbox()
    lit = re.findall(r"Display (\d+)", rig.sh("dumpsys SurfaceFlinger --display-id"))[1]
    assert picture(rig.adb("exec-out", f"screencap -p -d {lit}").stdout).getbbox()


def test_an_overridden_size_is_the_one_in_the_tree(rig):
    rig.reset(profile="override-size")
    assert rig.sh("wm size") == "Physical size: 1440x3120\nOverride size: 1080x2340"
    assert 'bounds="[0,0][1080,2340]"' in rig.sh("uiautomator dump /dev/tty")


def test_a_vendor_can_block_injection_and_monkey(rig):
    rig.reset(profile="injection_blocked,no_monkey")
    assert "INJECT_EVENTS" in rig.sh("input tap 5 5")
    assert rig.adb("shell", f"monkey -p {SHOP} 1").returncode
    assert rig.phone.inputs() == []


ADB_IME = "com.android.adbkeyboard/.AdbIME"
BROADCAST = "am broadcast -a ADB_INPUT_B64 --es msg 5biQ56+3"


def test_adb_keyboard_types_only_while_it_is_the_keyboard_and_never_says_so(rig):
    rig.reset(profile="adb_keyboard")
    open_search(rig)
    ignored = rig.sh(BROADCAST)
    assert typed(rig) == ""
    rig.sh(f"ime set {ADB_IME}")
    assert rig.sh(BROADCAST) == ignored and typed(rig) == "帐篷"


def test_a_late_keyboard_is_unknown_at_first_and_a_refused_one_always(rig):
    rig.reset(profile="late_ime")
    assert "Unknown input method" in rig.sh(f"ime enable {ADB_IME}")
    until(lambda: "selected for" in rig.sh(f"ime enable {ADB_IME} && ime set {ADB_IME}"))
    until(lambda: f"mCurId={ADB_IME}" in rig.sh("dumpsys input_method"))
    rig.reset(profile="refused_ime")
    assert "SecurityException" in rig.sh("ime list -s")
