# The processor and interconnect of a Zynq-7000. DRAM and pins are set up at boot, not by an
# overlay, so no board files are needed.

proc add_processor {} {
    global settings
    add_ip ps xilinx.com:ip:processing_system7
    apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
        -config {make_external "FIXED_IO, DDR" Master "Disable" Slave "Disable"} [get_bd_cells ps]
    configure ps [list \
        PCW_CRYSTAL_PERIPHERAL_FREQMHZ $settings(crystal_mhz) \
        PCW_USE_M_AXI_GP0 1 \
        PCW_USE_S_AXI_ACP 1 \
        PCW_USE_DEFAULT_ACP_USER_VAL 1 \
        PCW_FCLK0_PERIPHERAL_CLKSRC {IO PLL} \
        PCW_FPGA0_PERIPHERAL_FREQMHZ $settings(clock_mhz)]
    # PYNQ applies the divisors in the .hwh to the PLL as it was booted, so Vivado must not choose
    # another rate for the PLL.
    configure ps {PCW_OVERRIDE_BASIC_CLOCK 1}
    configure ps [list \
        PCW_IOPLL_CTRL_FBDIV [expr {round($settings(pll_mhz) / $settings(crystal_mhz))}] \
        PCW_FCLK0_PERIPHERAL_DIVISOR0 $settings(divisor) \
        PCW_FCLK0_PERIPHERAL_DIVISOR1 1]
    # An access is coherent if its AxUSER, which is tied high above, and its AxCACHE both say so.
    create_bd_cell -type module -reference coherent_access access
    wire access/read_cache ps/S_AXI_ACP_ARCACHE
    wire access/write_cache ps/S_AXI_ACP_AWCACHE
    wire access/protection ps/S_AXI_ACP_ARPROT ps/S_AXI_ACP_AWPROT
    return {
        clock ps/FCLK_CLK0
        reset ps/FCLK_RESET0_N
        control ps/M_AXI_GP0
        memory ps/S_AXI_ACP
        bus_clocks {ps/M_AXI_GP0_ACLK ps/S_AXI_ACP_ACLK}
        dram ps/S_AXI_ACP/ACP_DDR_LOWOCM
        dram_bytes 0x20000000
    }
}

# SmartConnect is the larger of the two, so it serves only where the catalogue has lost the other.
proc add_interconnect {name slaves masters clock} {
    create_bd_cell -quiet -type ip -vlnv xilinx.com:ip:axi_interconnect:2.1 $name
    if {![llength [get_bd_cells -quiet $name]]} {
        return [add_smartconnect $name $slaves $masters $clock]
    }
    configure $name [list NUM_SI $slaves NUM_MI $masters]
    set prefixes {{}}
    for {set i 0} {$i < $slaves} {incr i} { lappend prefixes S0${i}_ }
    for {set i 0} {$i < $masters} {incr i} { lappend prefixes M0${i}_ }
    foreach prefix $prefixes {
        wire $clock $name/${prefix}ACLK
        wire system_reset/peripheral_aresetn $name/${prefix}ARESETN
    }
}
