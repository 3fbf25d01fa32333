"""Reading meters' logs. Unless a test says otherwise, a log has 2, 3 and 2.5 W, a second apart."""

import json
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pynqkem import InvalidInput, energy, results

PLAIN = "time_s,power_w\n0,2\n1,3\n2,2.5\n"
TWO_CARDS = "card,t_s,W\na,0,2\nb,0.1,9\na,1,3\nb,1.1,9\na,2,2.5\nb,2.1,9\n"
JOULES = 5.25


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **layout):
        (tmp_path / "log").write_bytes(text.encode(encoding))
        return energy.read_log(tmp_path / "log", energy.LogLayout(**layout))

    return read_text


def with_times(*times, heading="Time"):
    rows = (f"{time};{watts}\n" for time, watts in zip(times, (2, 3, 2.5), strict=True))
    return f"{heading};Power (W)\n" + "".join(rows)


# Each logger's own heading, and a row for PLAIN's second t, with its watts w and amps a at 5 V.
LOGGERS = {
    "FNB58": (
        "\ntimestamp sample_in_packet voltage_V current_A dp_V dn_V temp_C_ema energy_Ws"
        " capacity_As",
        "180000000{t}.000 {t} 5.00000 {a:.5f} 0.600 0.600 31.000 {t}.100000 0.020000",
    ),
    "INA219": ("t_s,bus_v,shunt_mv,current_ma,power_mw", "{t}.0,5.000,4.00,{ma:.1f},{mw:.1f}"),
    "UM25C": (
        "Date;Voltage (V);Intensity (A);Power (W);Resistance (Ohm);USB D+ (V);USB D- (V);Charging"
        " Mode;Temperature (°C);Model;Recording;Record duration (sec);Record intensity (A);Record"
        " capacity (Ah);Record energy (Wh);Capacity (Ah);Energy (Wh)",
        "2026-01-05 10:00:0{t}{fraction};5.0;{a};{w};10.0;0.6;0.6;DCP1.5A;31;UM25C;0;0;0.1;0;0;1;5",
    ),
}


@pytest.mark.parametrize(("heading", "row"), LOGGERS.values(), ids=LOGGERS)
def test_the_shapes_of_real_loggers(read, heading, row):
    rows = [
        row.format(t=t, w=w, a=w / 5, ma=200 * w, mw=1000 * w, fraction=".000000" if t else "")
        for t, w in enumerate((2, 3, 2.5))
    ]
    log = read("\n".join([heading, *rows, ""]))
    assert (log.joules, log.seconds) == pytest.approx((JOULES, 2))


@pytest.mark.parametrize(
    "power", ["Power 1 (W)", "Power [W] CH1", "power_1", "Power #2 (W)", "Power (W rms)", "P_load"]
)
def test_a_channel_or_an_offset_in_a_heading_is_no_scale(read, power):
    assert read(PLAIN.replace("time_s,power_w", f"time_offset_s,{power}")).joules == JOULES


@pytest.mark.parametrize(
    "pair", ["Battery voltage,Load current", "Vbat (V),Iload (A)", "V1 (V),I1 (A)", "u_1,i_1"]
)
def test_two_names_for_one_supply_are_not_two_rails(read, pair):
    log = read(f"t_s,{pair}\n0,5,.4\n1,5,.6\n2,5,.5\n")
    assert log.joules == pytest.approx(JOULES)
    assert any("for the current" in note for note in log.notes)


def test_the_command_gives_plain_numbers(cli, tmp_path):
    (tmp_path / "log").write_text(PLAIN)
    printed = cli("energy", "--log", tmp_path / "log", "--json").stdout
    (tmp_path / "printed.json").write_text(printed)
    assert results.load(tmp_path / "printed.json").rows[0].figures["joules"].value == JOULES
    document = json.loads(printed)
    keys = ("joules", "seconds", "mean_watts", "source")
    assert [document[key] for key in keys] == [JOULES, 2, 2.625, "measured"]
    assert "5.25 J in 2 s" in cli("energy", "--log", tmp_path / "log").stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    text = "t (s),P (W),Temp (°C)\n0,2,30\n1,3,30\n2,2.5,30\n".replace("\n", line_end)
    assert read(text, encoding).joules == JOULES


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.rstrip(),
        PLAIN.upper(),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace(",", "   "),
        PLAIN.replace(",", "|"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("\n", "\n\n,,\n"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", " ").replace(".", ","),
        "sep=,\nPower log, time in seconds\nStarted,2025-03-14,12:00:00\n\n" + PLAIN,
        "# by hand\n" + PLAIN.replace("1,3", "# plugged in\n1,3"),
        "# " + PLAIN,
        "Log\n" + PLAIN.replace("1,3", "\nLog\ntime_s,power_w\n1,3"),
        PLAIN + "Total,7.5\nEnd of log\n",
        PLAIN + "3",
        PLAIN + "3,",
        PLAIN + "\0\0\0",
        "t_s,p_w,temp\n0,2,30\n1,3,30\n2,2.5,30\n3,2",
        '"time_s","power_w","note"\n"0","2","a, b"\n"1","3",""\n"2","2,5",""\n',
        "time_s,power_w\n0,2,start\n1,3\n2,2.5\n",
        "Time,Power\nms,mW\n0,2000\n1000,3000\n2000,2500\n",
        "Time (s),Power (W)\ns,W\n0,2\n1,3\n2,2.5\n",
        "Time (ms) Power (mW)\n0 2000\n1000 3000\n2000 2500\n",
        "time power\n0 s 2 W\n1 s 3000 mW\n2 s 2.5 W\n",
        "millis,busVoltage_V,shuntVoltage_mV,currentmA\n0,5,4,400\n1000,5,6,600\n2000,5,5,500\n",
        "t [µs];U/mV;I/µA\n0;5000;4e5\n1e6;5000;6e5\n2e6;5000;5e5\n",
        "Time (m s),Power_milli_watts\n0,2000\n1000,3000\n2000,2500\n",
        "t_s,u_v,i_a\n0,5,.4\n1,5,.6\n2,5,.5\n",
        "t_ms;p_w\n0;2\n500;2,5\n1.000;3\n2.000;2,5\n",
        't_ms,mW\n0,2000\n500,2500\n"1,000",3000\n"2,000",2500\n',
        "Time,Volts,Amps,Watt hours\n0,5,.4,0\n1,5,.6,0\n2,5,.5,0\n",
        'time_ms,power_mw,v\n0,"2,000",5.01\n"1,000","3,000",5.01\n"2,000","2,500",5.01\n',
        "Zeit (ms);Leistung (mW)\n0;2.000,0\n1.000;3.000,0\n2.000;2.500,0\n",
        "t (s);P (mW)\n0;2 000\n1;3\u202f000\n2;2'500\n",
        "t (s);P (W)\n0;2,000\n1;3,000\n2;2,500\n",
        "time,voltage,current\n0,5V,400mA\n1,5V,0.6A\n2,5V,500 mA\n",
        "12:00:00,5V,0.4A\n12:00:01,5V,0.6A\n12:00:02,5V,0.5A\n",
        "time V A\n2025-03-14 12:00:00 5 .4\n2025-03-14 12:00:01 5 .6\n2025-03-14 12:00:02 5 .5\n",
        "Time(ms),Main(mA),Main Voltage(V),\n0,400,5,\n1,600,5,\n2,500,5,\n",
        "#= header=time,current,voltage,power,current_min\n#= start_time=1\n"
        "0,.4,5,2,0\n1,.6,5,3,0\n2,.5,5,2.5,0\n",
        "".join(
            json.dumps({"volts": 5, "amps": amps, "data_line_volts": 1, "collection_time": time})
            + "\n"
            for time, amps in enumerate([0.4, 0.6, 0.5], 1_750_000_000)
        ),
        "Date;Time;Watts\n14.03.25;23:59:59;2\n15.03.25;00:00:00;3\n15.03.25;00:00:01;2,5\n",
        "t_s,GPU Power CH1 (W)\n0,2\n1,3\n2,2.5\n",
        "t_s,sample_in_packet,W\n0,0,2\n0.5,1,2.5\n1,0,3\n2,1,2.5\n",
        "t_s,V,A,W,PF\n0,230,.02,2,.4\n1,230,.03,3,.4\n2,230,.025,2.5,.4\n",
        ",Mark,3V3_voltage,3V3_current,3V3_power\n"
        + "".join(
            f"2026-01-02 10:00:0{s}.1,0.0,2,{w / 2},{w}\n" for s, w in enumerate([2, 3, 2.5])
        ),
        with_times(*(f"2025-03-04_12:00:0{s} +0100 CET" for s in range(3))),
        with_times(*(f"2025\u5e743\u67084\u65e5 12:00:0{s}" for s in range(3))),
        with_times(*(f"14.03.25 12.00.0{s},5" for s in range(3))),
        with_times("25-03-04 23:59:59", "25-03-05 00:00:00", "25-03-05 00:00:01"),
        with_times(20250314235959, 20250315000000, 20250315000001),
        with_times(*(f"2025031412001{s}.5" for s in range(3))),
        with_times(*(f"25031412001{s}" for s in range(3))),
        with_times(*(f"12:00:0{s} Uhr" for s in range(3))),
        with_times(*(f"2025-03-14 12:00:0{s} Europe/Berlin" for s in range(3))),
        "Power and time\nt_s\tV\tA\tnote\n0\t5\t.4\t\n1\t5\t.6\t\n2\t5\t.5\t\n",
        with_times("+23:59:59", "+24:00:00", "+24:00:01"),
        with_times(1750000000000, 1750000001000, 1750000002000),
        with_times("23:59:59", "00:00:00", "0:00:01"),
        with_times("11:59:59 PM", "12:00:00 AM", "12:00:01 a.m."),
        with_times("11:59:59 AM", "12:00:00 PM", "12:00:01 PM"),
        with_times("09:00:00,5", "09:00:01.500", "09:00:02:500"),
        with_times("23.59.59", "00.00.00", "00.00.01"),
        with_times("59:59.1", "00:00.1", "00:01.1"),
        with_times("59:59", "00:00", "00:01", heading="Time (mm:ss)"),
        with_times("2025-03-30T01:59:59+01:00", "2025-03-30T03:00:00+0200", "2025-03-30T01:00:01Z"),
        with_times("20250314T235959.0Z", "20250315T000000.0Z", "20250315T000001.0Z"),
        with_times("01/02/2025 23:59:59", "02/02/2025 00:00", "02/02/2025 00:00:01"),
        with_times("1/2/25 11:59:59 PM", "1/3/25 12:00:00 AM", "1/3/25 12:00:01 AM"),
        with_times("Wed Dec 31 23:59:59 2025", "Thu Jan  1 00:00:00 2026", "1 Jan 2026 00:00:01"),
    ],
)
def test_each_spelling_gives_the_same_energy(read, text):
    log = read(text)
    assert (log.joules, log.seconds) == pytest.approx((JOULES, 2))


@pytest.mark.parametrize(
    ("text", "option", "layout"),
    [
        ("time,power_w\n0,2\n1000,3\n2000,2.5\n", "--time-unit", {"time_unit": "ms"}),
        ("t_s,power\n0,2000\n1,3000\n2,2500\n", "--power-unit", {"power_unit": "mW"}),
        ("t_s,power (raw)\n0,2\n1,3\n2,2.5\n", "--power-unit", {"power_unit": "W"}),
        ("t_s,V,current\n0,5,400\n1,5,600\n2,5,500\n", "--current-unit", {"current_unit": "mA"}),
        ("t_s,I (A)\n0,.4\n1,.6\n2,.5\n", "--volts", {"volts": 5}),
        ("t_s,pl_w,ps_w\n0,1,2\n1,1,3\n2,1,2.5\n", "--power-column", {"power_column": "PS_W"}),
        ("t_s,V,A,W\n0,5,1,2\n1,5,1,3\n2,5,1,2.5\n", "--power-column", {"power_column": "W"}),
        ("t_s,V,I (0.1 mA)\n0,5,4e3\n1,5,6e3\n2,5,5e3\n", "0.1 mA", {"current_unit": "0.1 mA"}),
        ("t (0.1 s),W\n0,2\n10,3\n20,2.5\n", "--time-unit", {"time_unit": ".1s"}),
        ("t_s,V,A\n0,230,.02\n1,230,.03\n2,230,.025\n", "mains.*--volts", {"volts": 100}),
        ("t_s,V,A,PF\n0,10,.4,.5\n1,10,.6,.5\n2,10,.5,.5\n", "mains.*--volts", {"volts": 5}),
        ("t_s,ps_v,pl_a\n0,5,.4\n1,5,.6\n2,5,.5\n", "rails; --voltage", {"voltage_column": 2}),
        (TWO_CARDS, "'card' takes 2 values.*--series 'card=a'", {"series": "Card=a"}),
        ("t_s,led,W\n0,0,2\n.5,1,2.5\n1,0,3\n2,1,2.5\n", "--series all", {"series": "all"}),
        ("0,2\n1,3\n2,2.5\n", "--time-column", {"time_column": 1, "power_column": 2}),
        ("t_s;p_mw\n0;2,000\n1;3,000\n2;2,500\n", "--decimal", {"decimal": "point"}),
        ("t_s;p_mw\n0;2.000\n1;3.000\n2;2.500\n", "--decimal", {"decimal": "comma"}),
        (with_times("10:01", "10:02", "10:03"), "--time-unit", {"time_unit": "s"}),
        (with_times(*(45730 + s / 86400 for s in range(3))), "--time-unit", {"time_unit": "d"}),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(read, text, option, layout):
    with pytest.raises(InvalidInput, match=option):
        read(text)
    assert read(text, **layout).joules == pytest.approx(JOULES, rel=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "empty"),
        ("time_s,power_w\n", "no rows"),
        ("time_s,power_w\n0,2\n", "two samples"),
        ("PK\3\4\0\0x", "not a text log"),
        ("time_s,power_w\n1,2\n1,3\n", "no time passes"),
        ("\n" + PLAIN + "0.5,2\n", "line 6: '0.5' in 'time_s' jumps back in time by 1.5 s"),
        (with_times("14:00:00", "14:00:01", "02:00:02"), "line 4.*jumps back"),
        (with_times("14:00:00", "14:61:01", "14:00:02"), "line 3.*not a time of day"),
        (with_times(*(f"2025-02-{day} 1:00:00" for day in (27, 28, 32))), "line 4.*date"),
        (with_times("14:00:00", "14:00:01 paused", "14:00:02"), "line 3.*no date or time"),
        (with_times("14:00:00", "2025-03-14 14:00:01", "14:00:02"), "line 3.*like those before"),
        (with_times(*(f"0{day}/02/2025 1:00:00" for day in (1, 1, 5))), "line 4.*month first"),
        (with_times(*(f"2025:03:14 12:00:0{s}" for s in range(3))), "line 2.*not a time"),
        (with_times("1970-01-01 0:00:09", *["2025-03-14 1:00:00"] * 2), "line 3.*like those"),
        ("t,W\n" + "".join(f"12{s // 60:02}{s % 60:02},2\n" for s in range(55, 65)), "unlikely"),
        ("t_s,Battery voltage,Solar current\n0,5,1\n1,5,2\n", "different rails"),
        ("t_s,voltage_1,current_2\n0,5,1\n1,5,2\n", "different rails"),
        ("t_s,W\n" + "".join(f"{s},200\n{s}.002,50\n" for s in range(5)), "2 at a time.*--series"),
        (with_times("1.75E+09", "1.75E+09", "1.76E+09"), "lost its last digits"),
        (PLAIN.replace("1,3", "1,nan"), "line 3: 'nan' in 'power_w' is not a reading"),
        (PLAIN.replace("1,3", "1,"), "line 3: '' in 'power_w' is not a number"),
        (PLAIN.replace("0,2", "#DIV/0!,2"), "line 2: '#DIV/0!'"),
        (PLAIN.replace("0,2", "0,OL"), "line 2: 'OL'"),
        (PLAIN.replace("1,3", "1,3 V"), "line 3.*no known unit of power"),
        (PLAIN.replace("1,3", "1"), "line 3.*has 1 cells"),
        (PLAIN.replace("1,3", '1,"3'), "line 3.*quote"),
        (PLAIN + "3,2,500\n4,2\n", "line 5.*has 3 cells"),
        ("time_s,power_w\n0,2,0\n1,3,0\n2,2,5\n", "line 2.*has 3 cells, not 2.*semicolons"),
        ("time_s,power_w\n0,-2\n1,-3\n", "wrong way round"),
        ("time_s,power_w\n0,0\n1,0\n", "never changed"),
    ],
)
def test_a_damaged_log_says_where(read, text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)


@pytest.mark.parametrize(
    "heading",
    [
        *["Power (W/m2)", "Power (%)", "power_dBm", "Power x10 (W)", "power_10w", "P (W h)"],
        *["W*10", "10*Power (W)", "Power (W) x 2", "power_0_1_w"],
    ],
)
def test_a_heading_that_is_not_wholly_understood_is_quoted(read, heading):
    with pytest.raises(InvalidInput, match=f"'{re.escape(heading)}'.*--power-unit"):
        read(PLAIN.replace("power_w", heading))


def test_the_command_chooses_a_series(cli, tmp_path):
    (tmp_path / "log").write_text(TWO_CARDS)
    line = ["energy", "--log", tmp_path / "log", "--series"]
    assert "18 J in 2 s" in cli(*line, "1=b").stdout
    assert "no row has 'c' in 'card'" in cli(*line, "card=c").stderr
    assert "COLUMN=VALUE" in cli(*line, "b").stderr


@pytest.mark.parametrize("row", [0, 40, 99])
def test_a_spike_that_holds_much_of_the_energy_is_named(read, row):
    rows = [f"{time},{3e6 if time == row else 2}\n" for time in range(100)]
    (note,) = read("t_s,W\n" + "".join(rows)).notes
    assert re.match(f"Line {row + 2} reads 3e.06 W .* 100% of the energy", note)


def test_a_loggers_jitter_is_tolerated(read):
    times = [0, 0.01, 0.02, 0.03, 0.011, 0.021, 0.031, 0.041]
    log = read("time_s,power_w\n" + "".join(f"{time},2\n" for time in times))
    assert log.times.tolist() == sorted(times)
    assert log.joules == pytest.approx(0.082)


def test_samples_that_share_a_second_are_spread_over_it(read):
    rows = [f"12:00:{quarter // 4:02},{quarter}\n" for quarter in range(2, 19)]
    assert read("time,W\n" + "".join(rows)).times.tolist() == [n / 4 for n in range(17)]


@pytest.mark.parametrize(("whole", "cut"), [("2560", "25"), ("2560.5", "2560.")])
def test_a_last_cell_cut_short_is_left_out(read, whole, cut):
    log = read("t_s,p_mw\n" + "".join(f"{time},{whole}\n" for time in range(8)) + f"8,{cut}")
    assert log.seconds == 7
    assert "Left out line 10" in log.notes[0]


def test_a_long_log(read):
    watts = np.arange(50_000) % 7 + 1
    rows = [f"{time / 100};{value}\n".replace(".", ",") for time, value in enumerate(watts)]
    expected = (watts.sum() - (watts[0] + watts[-1]) / 2) / 100
    assert read("t (s);P (W)\n" + "".join(rows)).joules == pytest.approx(expected)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([PLAIN, with_times(*(f"14.03.2025 12:00:0{s}" for s in range(3)))]),
    st.lists(st.tuples(st.integers(0, 90), st.text('0129.,;: \t\n"-+emW#{', max_size=3))),
)
def test_any_damage_is_a_message_or_a_finite_number(read, text, edits):
    for place, new in edits[:4]:
        text = text[:place] + new + text[place + 1 :]
    with suppress(InvalidInput):
        assert np.isfinite(read(text).mean_watts)
