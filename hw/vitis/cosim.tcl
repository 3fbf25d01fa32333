# Replays packets.txt through the C++ (the stage csim) and through Vitis's Verilog (rtl).

# A failed simulation does not stop the next one. The two markers set its output apart in the log.
proc simulate {stage command} {
  puts "pynqkem-begin $stage"
  flush stdout
  set failed [catch {uplevel #0 $command} problem]
  if {$failed} {
    puts "ERROR: \[pynqkem\] $problem"
  }
  puts "pynqkem-end $stage [expr {$failed ? {failed} : {passed}}]"
  flush stdout
  return $failed
}

run_and_exit {
  require_version $oldest_version
  open_sources cosim_project $top
  add_files -tb hls/tb/replay.cpp -cflags "[compiler_flags] -DPQK_TOP=$top"
  add_files -tb packets.txt
  configure_solution $part $clock_mhz

  set failures 0
  if {"csim" in $stages} {
    puts "pynqkem: Simulating the C++ of $ip_name"
    incr failures [simulate csim {csim_design -O -argv packets.txt}]
  }
  if {"rtl" in $stages} {
    puts "pynqkem: Synthesising $ip_name"
    csynth_design
    puts "pynqkem: Simulating the Verilog of $ip_name"
    incr failures [simulate rtl {cosim_design -O -rtl verilog -argv packets.txt}]
  }
  if {$failures > 0} {
    error "a simulation failed"
  }
}
