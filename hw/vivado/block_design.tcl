# The processor, a DMA, the engine, and a GPIO that resets the engine, all on one clock.
# zynq7000.tcl and zynqmp.tcl each supply add_processor and add_interconnect.

# With no version in the VLNV, Vivado takes the one that it has.
proc add_ip {name vlnv {options {}}} {
    create_bd_cell -type ip -vlnv $vlnv $name
    configure $name $options
}

proc configure {name options} {
    set properties {}
    foreach {key value} $options { lappend properties CONFIG.$key $value }
    if {[llength $properties]} { set_property -dict $properties [get_bd_cells $name] }
}

proc wire {source args} {
    foreach sink $args { connect_bd_net [get_bd_pins $source] [get_bd_pins $sink] }
}

proc bus {master slave} {
    connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $slave]
}

proc map {space segment offset range} {
    assign_bd_address -offset $offset -range $range \
        -target_address_space [get_bd_addr_spaces $space] [get_bd_addr_segs $segment]
}

proc add_smartconnect {name slaves masters clock} {
    add_ip $name xilinx.com:ip:smartconnect [list NUM_SI $slaves NUM_MI $masters]
    wire $clock $name/aclk
    wire system_reset/peripheral_aresetn $name/aresetn
}

# The processor's port also leads to flash, on-chip memory and more, as its settings decide. Validation
# complains of each segment that is neither mapped nor excluded.
proc map_only_dram {space dram bytes} {
    map $space $dram 0x0 $bytes
    foreach segment [get_bd_addr_segs [file dirname $dram]/*] {
        if {[file tail $segment] ne [file tail $dram]} {
            exclude_bd_addr_seg -target_address_space [get_bd_addr_spaces $space] \
                [get_bd_addr_segs $segment]
        }
    }
}

proc build_block_design {} {
    global settings
    array set ps [add_processor]
    add_ip system_reset xilinx.com:ip:proc_sys_reset
    add_ip engine $settings(engine)
    add_ip engine_reset xilinx.com:ip:axi_gpio {C_GPIO_WIDTH 1 C_ALL_OUTPUTS 1}
    create_bd_cell -type module -reference reset_gate reset_gate
    # By default a length has 14 bits, and a transfer at most 16383 bytes.
    add_ip dma xilinx.com:ip:axi_dma {
        c_include_sg 0
        c_sg_length_width 26
        c_addr_width 32
        c_m_axi_mm2s_data_width 64
        c_m_axis_mm2s_tdata_width 64
        c_m_axi_s2mm_data_width 64
        c_s_axis_s2mm_tdata_width 64
        c_mm2s_burst_size 16
        c_s2mm_burst_size 16
    }
    add_interconnect control 1 2 $ps(clock)
    add_interconnect memory 2 1 $ps(clock)

    bus $ps(control) control/S00_AXI
    bus control/M00_AXI dma/S_AXI_LITE
    bus control/M01_AXI engine_reset/S_AXI
    bus dma/M_AXI_MM2S memory/S00_AXI
    bus dma/M_AXI_S2MM memory/S01_AXI
    bus memory/M00_AXI $ps(memory)
    bus dma/M_AXIS_MM2S engine/requests
    bus engine/responses dma/S_AXIS_S2MM

    wire $ps(clock) {*}$ps(bus_clocks) system_reset/slowest_sync_clk engine/ap_clk \
        engine_reset/s_axi_aclk reset_gate/clk \
        dma/s_axi_lite_aclk dma/m_axi_mm2s_aclk dma/m_axi_s2mm_aclk
    wire $ps(reset) system_reset/ext_reset_in
    wire system_reset/peripheral_aresetn dma/axi_resetn engine_reset/s_axi_aresetn \
        reset_gate/system_rst_n
    wire engine_reset/gpio_io_o reset_gate/hold
    wire reset_gate/engine_rst_n engine/ap_rst_n

    map ps/Data dma/S_AXI_LITE/Reg $settings(dma_base) 0x10000
    map ps/Data engine_reset/S_AXI/Reg $settings(reset_base) 0x10000
    map_only_dram dma/Data_MM2S $ps(dram) $ps(dram_bytes)
    map_only_dram dma/Data_S2MM $ps(dram) $ps(dram_bytes)
}
