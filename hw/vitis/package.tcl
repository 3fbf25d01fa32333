# Synthesises the design, and leaves it in ip/ as pynqkem:hls:<ip_name>:1.0.
run_and_exit {
  require_version $oldest_version
  open_sources hls_project $top
  # An earlier run's IP must not pass for this one's.
  file delete -force ip
  configure_solution $part $clock_mhz

  puts "pynqkem: Synthesising $ip_name"
  csynth_design
  puts "pynqkem: Packaging $ip_name"
  export_design -format ip_catalog -rtl verilog -vendor pynqkem -library hls -ipname $ip_name \
      -version 1.0 -display_name "pynqkem $ip_name"

  set packaged hls_project/solution/impl/ip
  if {![file isfile $packaged/component.xml]} {
    error "Vitis HLS left no component.xml in $packaged"
  }
  file copy $packaged ip
}
