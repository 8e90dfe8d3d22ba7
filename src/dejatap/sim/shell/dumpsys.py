"""`dumpsys`, in the forms of the profile's Android version."""

from collections.abc import Callable

from dejatap.sim.apk import version_code
from dejatap.sim.captures import CAST_PANEL, DARK_DISPLAY, LIT_DISPLAY
from dejatap.sim.display import Frame
from dejatap.sim.furniture import CAST_APP, CAST_DISPLAY
from dejatap.sim.shell.apps import component
from dejatap.sim.shell.call import Call, Program
from dejatap.sim.shell.system import pid_of
from dejatap.sim.storage import apk_path
from dejatap.sim.system import DENSITY


def _word(value: bool) -> str:
    return str(value).lower()


def _record(call: Call, frame: Frame) -> str:
    brace = "}" if call.phone.profile.sdk == 33 else ""
    return f"ActivityRecord{{8f3c2a1 u0 {component(frame.package, frame.activity)}{brace} t42}}"


def window(call: Call, frame: Frame) -> list[str]:
    sdk, section = call.phone.profile.sdk, call.args[1:2]
    activity = frame.package + frame.activity if frame.activity[:1] == "." else frame.activity
    shade = "StatusBar" if sdk < 30 else "NotificationShade"
    title = shade if frame.locked else f"{frame.package}/{activity}"
    locked, (width, height) = _word(frame.locked), call.phone.natural_size()
    focus = [
        f"  mCurrentFocus=Window{{41b37570 u0 {title}}}",
        f"  mFocusedApp={_record(call, frame)}",
    ]
    cast = [
        f"  Display: mDisplayId={CAST_DISPLAY} rootTasks=1",
        f"  mCurrentFocus=Window{{5d2507e u0 {CAST_APP}/{CAST_APP}.Player}}",
    ]
    portal = call.phone.system.portal
    overlay = [
        f"  Window #1 Window{{9c1e2f0 u0 {portal}}}:",
        f"    mOwnerUid=10231 showForAllUsers=false package={portal} appop=NONE",
        "    mAttrs={(0,0)(fillxfill) ty=ACCESSIBILITY_OVERLAY fmt=TRANSLUCENT}",
    ]
    sections = {
        "policy": [
            f"    mAwake={_word(frame.awake)} mScreenOnFully={_word(frame.awake)}",
            f"    mShowingLockscreen={locked} mShowingDream=false mDreamingLockscreen={locked}"
            if sdk < 26
            else f"    mShowingDream=false mDreamingLockscreen={locked}",
            "    KeyguardServiceDelegate",
            f"      showing={locked}",
            "      KeyguardStateMonitor",
            f"        mIsShowing={locked}",
            f"        mInputRestricted={locked}",
        ],
        "displays": [
            *(cast if call.phone.profile.second_display else ()),
            "  Display: mDisplayId=0",
            f"    init={width}x{height} {DENSITY}dpi cur={frame.size[0]}x{frame.size[1]}",
            f"    mRotation={frame.rotation}",
            *(focus if sdk >= 29 else ()),
        ],
        "windows": [
            f"  Window #0 Window{{41b37570 u0 {title}}}:",
            f"    mAttrs={{(0,0)(fillxfill) fl=LAYOUT_IN_SCREEN{' SECURE' * frame.secure}}}",
            *(overlay if portal and call.phone.system.portal_overlay else ()),
            *(focus if sdk < 34 else ()),
        ],
    }
    return [
        line
        for name, lines in sections.items()
        if section in ([], [name], ["-a"])
        for line in (f"WINDOW MANAGER {name.upper()} (dumpsys window {name})", *lines, "")
    ]


def activity(call: Call, frame: Frame) -> list[str]:
    if call.args[1:2] == ["top"]:
        name = component(frame.package, frame.activity)
        return [
            f"TASK {frame.package} id=42",
            f"  ACTIVITY {name} 8f3c2a1 pid={pid_of(frame.package)}",
        ]
    resumed = "topResumedActivity=" if call.phone.profile.sdk >= 33 else "mResumedActivity: "
    return [
        "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)",
        "Display #0 (activities from top to bottom):",
        f"    {resumed}{_record(call, frame)}",
        f"  ResumedActivity: {_record(call, frame)}",
    ]


def display(call: Call, frame: Frame) -> list[str]:
    width, height = frame.size
    panels = [
        (LIT_DISPLAY, True),
        *([(DARK_DISPLAY, False)] if call.phone.profile.foldable else []),
    ]
    viewports = ", ".join(
        f"DisplayViewport{{type=INTERNAL, valid=true, isActive={_word(lit)}, displayId={number}, "
        f"uniqueId='local:{panel}', orientation={frame.rotation}, "
        f"logicalFrame=Rect(0, 0 - {width}, {height}), deviceWidth={width}, deviceHeight={height}}}"
        for number, (panel, lit) in enumerate(panels)
    )
    return [
        "DISPLAY MANAGER (dumpsys display)",
        f"  mViewports=[{viewports}]",
        *(
            f'  DisplayDeviceInfo{{"Built-in Screen": uniqueId="local:{panel}", '
            f"{width} x {height}, state {'ON' if lit and frame.awake else 'OFF'}}}"
            for panel, lit in panels
        ),
        f"  mScreenState={'ON' if frame.awake else 'OFF'}",
    ]


def surface_flinger(call: Call, frame: Frame) -> list[str]:
    if call.phone.profile.sdk < 29:
        return ["Build configuration: [sf]"]
    panels = [DARK_DISPLAY, LIT_DISPLAY] if call.phone.profile.foldable else [LIT_DISPLAY]
    cast = f'Display {CAST_PANEL} (Virtual display): displayName="cast"'
    return [
        f'Display {panel} (HWC display {number}): port={number} pnpId=QCM displayName=""'
        for number, panel in enumerate(panels)
    ] + [cast] * call.phone.profile.second_display


def power(call: Call, frame: Frame) -> list[str]:
    form = call.phone.profile.power
    name = "getWakefulnessLocked()" if form == "samsung" else "mWakefulness"
    groups = ["Power Group User Activity:", "groupId: 0", f"mWakefulness={int(frame.awake)}"]
    return [
        "POWER MANAGER (dumpsys power)",
        f"  {name}={'Awake' if frame.awake else 'Asleep'}",
        "  mWakefulnessChanging=false",
        f"Display Power: state={'ON' if frame.awake else 'OFF'}",
        *(groups if form == "groups" else ()),
    ]


def input_method(call: Call, frame: Frame) -> list[str]:
    shown = _word(any(window.kind == "keyboard" for window in frame.windows))
    return [
        "Current Input Method Manager state:",
        f"  mCurMethodId={call.phone.system.ime}",
        f"  mCurId={call.phone.system.bound_ime} mHaveConnection=true mBoundToMethod=true",
        f"  mShowRequested={shown} mShowForced=false mInputShown={shown}",
    ]


def package(call: Call, frame: Frame) -> list[str]:
    apps, wanted = call.phone.installed(), call.args[1:2]
    lines = ["Packages:"]
    for app in apps.values():
        if wanted in ([], ["packages"], [app.package]):
            lines += [
                f"  Package [{app.package}] (5d1e7f2):",
                f"    codePath={apk_path(app).rpartition('/')[0]}",
                f"    versionCode={version_code(app)} minSdk=21 targetSdk=33",
                f"    versionName={app.version}",
                "    signatures=PackageSignatures{9fe1 version:2, signatures:[4a1b2c3d]}",
                f"    pkgFlags=[ {'SYSTEM ' * app.system}HAS_CODE ALLOW_CLEAR_USER_DATA ]",
                "    firstInstallTime=2024-01-01 08:00:00",
                "    lastUpdateTime=2024-01-01 08:00:00",
            ]
    if len(lines) == 1:
        return [f"Unable to find package: {wanted[0]}"]
    if wanted and wanted[0] in apps and apps[wanted[0]].system:
        factory = [
            f"  Package [{wanted[0]}] (77aa01c):",
            "    versionCode=1",
            "    versionName=0.1",
        ]
        lines += ["", "Hidden system packages:", *factory]
    return lines


def battery(call: Call, frame: Frame) -> list[str]:
    values = (
        *("AC powered: false", "USB powered: true", "Wireless powered: false", "status: 2"),
        *("health: 2", "present: true", "level: 80", "scale: 100", "voltage: 4100"),
        *("temperature: 290", "technology: Li-ion"),
    )
    return ["Current Battery Service state:", *(f"  {value}" for value in values)]


_SERVICES: dict[str, Callable[[Call, Frame], list[str]]] = {
    "window": window,
    "activity": activity,
    "display": display,
    "SurfaceFlinger": surface_flinger,
    "power": power,
    "input_method": input_method,
    "input": lambda call, frame: [f"      SurfaceOrientation: {frame.rotation}"],
    "package": package,
    "battery": battery,
    "deviceidle": lambda call, frame: [f"  mScreenOn={_word(frame.awake)}"],
}


def dumpsys(call: Call) -> int:
    if call.args in ([], ["-l"]):
        return call.say("Currently running services:", *(f"  {name}" for name in _SERVICES))
    if (service := _SERVICES.get(call.args[0])) is None:
        return call.fail(f"Can't find service: {call.args[0]}", status=0)
    return call.say(*service(call, call.phone.frame()))


PROGRAMS: dict[str, Program] = {"dumpsys": dumpsys}
