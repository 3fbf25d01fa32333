# What every Vitis HLS script starts with. The settings are top, ip_name, part and clock_mhz.

# hls::task came with this release.
set oldest_version 2022.2

proc require_version {oldest} {
  set found [version -short]
  if {![regexp {\d{4}\.\d+} $found release] || [package vcompare $release $oldest] < 0} {
    error "Vitis HLS $found is too old for hls::task: install $oldest or later"
  }
}

# Every path is fixed and relative, since Vitis hands these flags to a shell.
proc compiler_flags {} {
  return "-std=c++14 -Ihls"
}

proc open_sources {project top} {
  if {![file isfile hls/design.cpp]} {
    error "run this script from the folder that it is in"
  }
  open_project -reset $project
  set_top $top
  add_files hls/design.cpp -cflags [compiler_flags]
}

proc configure_solution {part clock_mhz} {
  open_solution -reset solution -flow_target vivado
  set_part $part
  create_clock -period [format %.3f [expr {1000.0 / $clock_mhz}]] -name default

  # The driver recovers from a fault by a reset, which by default leaves every static as it is.
  # Each RAM opts out with a pragma.
  config_rtl -reset state -reset_level low

  # By default a pipeline keeps its last results until more input comes.
  config_compile -pipeline_style flp

  # A module's file is named after its template arguments, and Windows limits a path to 260.
  config_compile -name_max_length 60

  # As on the open route, a local array of at most 32 elements is registers.
  config_array_partition -complete_threshold 33
}

# Without an exit, Vitis would wait at its prompt.
proc run_and_exit {steps} {
  if {[catch {uplevel #0 $steps} problem]} {
    puts "ERROR: \[pynqkem\] $problem"
    exit 1
  }
  exit 0
}
