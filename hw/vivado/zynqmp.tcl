# The processor and interconnect of a Zynq UltraScale+. DRAM and pins are set up at boot, not by an
# overlay, so no board files are needed.

proc add_processor {} {
    global settings
    add_ip ps xilinx.com:ip:zynq_ultra_ps_e [list \
        PSU__PSS_REF_CLK__FREQMHZ $settings(crystal_mhz) \
        PSU__USE__M_AXI_GP0 1 \
        PSU__USE__M_AXI_GP1 0 \
        PSU__USE__M_AXI_GP2 0 \
        PSU__MAXIGP0__DATA_WIDTH 128 \
        PSU__USE__S_AXI_GP2 1 \
        PSU__SAXIGP2__DATA_WIDTH 128 \
        PSU__USE__FABRIC__RST 1 \
        PSU__FPGA_PL0_ENABLE 1 \
        PSU__CRL_APB__PL0_REF_CTRL__SRCSEL IOPLL \
        PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ $settings(clock_mhz)]
    # PYNQ applies the divisors in the .hwh to the PLL as it was booted, so Vivado must not choose
    # another rate for the PLL. Its oscillator runs at twice its output.
    set multiplier [expr {round(2 * $settings(pll_mhz) / $settings(crystal_mhz))}]
    configure ps {PSU__OVERRIDE__BASIC_CLOCK 1}
    configure ps [list \
        PSU__CRL_APB__IOPLL_CTRL__FBDIV $multiplier \
        PSU__CRL_APB__IOPLL_CTRL__DIV2 1 \
        PSU__CRL_APB__PL0_REF_CTRL__DIVISOR0 $settings(divisor) \
        PSU__CRL_APB__PL0_REF_CTRL__DIVISOR1 1]
    return {
        clock ps/pl_clk0
        reset ps/pl_resetn0
        control ps/M_AXI_HPM0_FPD
        memory ps/S_AXI_HP0_FPD
        bus_clocks {ps/maxihpm0_fpd_aclk ps/saxihp0_fpd_aclk}
        dram ps/SAXIGP2/HP0_DDR_LOW
        dram_bytes 0x80000000
    }
}

proc add_interconnect {name slaves masters clock} {
    add_smartconnect $name $slaves $masters $clock
}
