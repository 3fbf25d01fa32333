# From the engine's IP in ip/ to a .bit, a .hwh and a manifest in bitstreams/<board>/.
cd [file dirname [file normalize [info script]]]
source common.tcl
source block_design.tcl
source $settings(architecture).tcl
source reports.tcl
source results.tcl

file delete -force reports timing_failure.json
if {![file exists ip/component.xml]} {
    error "there is no IP in ip/ yet: README.txt says which script makes it"
}

start_project vivado
set_property ip_repo_paths [list [file normalize ip]] [current_project]
update_ip_catalog
add_files -norecurse {reset_gate.v coherent_access.v}
update_compile_order -fileset sources_1

puts "pynqkem: Making the block design"
create_bd_design system
build_block_design
validate_bd_design
save_bd_design
make_wrapper -files [get_files system.bd] -top -import
set_property top system_wrapper [current_fileset]
update_compile_order -fileset sources_1

puts "pynqkem: Synthesising, placing and routing"
launch_runs impl_1 -to_step write_bitstream -jobs 4
wait_on_run impl_1
set bit vivado/vivado.runs/impl_1/system_wrapper.bit
if {[get_property PROGRESS [get_runs impl_1]] ne "100%" || ![file exists $bit]} {
    error "Vivado made no bitstream: the reason is in a runme.log under [pwd]/vivado/vivado.runs"
}

open_run impl_1
set clock_mhz [timed_clock_mhz]
file mkdir reports
# Vivado writes a bitstream even when timing fails.
set figures [check_timing_met $clock_mhz]
set figures [dict merge $figures [utilisation_figures] [power_figures]]
write_results $bit vivado/vivado.gen/sources_1/bd/system/hw_handoff/system.hwh $clock_mhz $figures
close_project
