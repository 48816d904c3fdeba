// A Zynq design: samples come from the DDR into a block RAM, pass two DSP slices, and go back.
#pragma once

#include <cstdint>

#include <systemc>

#include "slicebank/api/board.hpp"

namespace example {

namespace fpga = slicebank::fpga;

/// y = gain * x + offset, for one burst of 32-bit words that hold 16-bit samples. The first slice multiplies,
/// and hands its product up the cascade to the second, which adds.
class Gain : public sc_core::sc_module {
public:
    SC_HAS_PROCESS(Gain);

    static constexpr unsigned samples = 64;
    static constexpr std::uint64_t x_address = 0x1000;
    static constexpr std::uint64_t y_address = 0x2000;

    sc_core::sc_in<bool> clk{"clk"};

    Gain(const sc_core::sc_module_name& instance, slicebank::api::Board& board, unsigned gain,
         unsigned offset)
        : sc_module(instance) {
        wire_port(board);
        wire_ram(board);
        wire_slices(board, gain, offset);
        SC_METHOD(connect);
        sensitive << rdata_ << x_ << y_ << loaded_ << fetched_ << wvalid_ << wready_;
        SC_METHOD(step);
        sensitive << clk.pos();
        dont_initialize();
    }

private:
    /// The RAM's latch, the first slice's A, M and P registers, and the second's P.
    static constexpr unsigned latency = 5;
    /// The RAM's addresses count bits.
    static constexpr unsigned word_bits = 16;

    void wire_port(slicebank::api::Board& board) {
        slicebank::api::AxiPorts& port = board.add_port("hp0", 4);
        board.tie(port.araddr, x_address);
        board.tie(port.arlen, samples - 1);
        port.arvalid(arvalid_);
        port.arready(arready_);
        port.rvalid(rvalid_);
        port.rdata(rdata_);

        board.tie(port.awaddr, y_address);
        board.tie(port.awlen, samples - 1);
        port.awvalid(awvalid_);
        port.awready(awready_);
        port.wvalid(wvalid_);
        port.wready(wready_);
        port.wdata(wdata_);
        port.wlast(wlast_);
        port.bvalid(bvalid_);
    }

    void wire_ram(slicebank::api::Board& board) {
        fpga::RamAttributes attributes;
        attributes.a.read_width = 18;
        attributes.b.write_width = 18;
        fpga::Ramb18e1Ports& ram = board.add_ramb18e1("buffer", attributes);
        ram.enbwren(rvalid_);
        board.tie(ram.webwe, 0b11);
        ram.addrbwraddr(write_address_);
        ram.dibdi(sample_);
        ram.enarden(moving_);
        ram.addrardaddr(read_address_);
        ram.doado(x_);
    }

    void wire_slices(slicebank::api::Board& board, unsigned gain, unsigned offset) {
        fpga::Dsp48e1Ports& multiply = board.add_dsp48e1("multiply");
        board.tie(multiply.opmode, 0b000'01'01);  // A * B
        multiply.a(a_);
        board.tie(multiply.b, gain);
        multiply.pcout(product_);

        fpga::DspAttributes adder;
        adder.use_mult = fpga::DspAttributes::Mult::none;
        adder.mreg = false;
        fpga::Dsp48e1Ports& add = board.add_dsp48e1("add", adder);
        board.tie(add.opmode, 0b001'11'00);  // PCIN + C
        add.pcin(product_);
        board.tie(add.c, offset);
        add.p(y_);

        for (fpga::InPin<1>* enable : {&multiply.cea2, &multiply.cem, &multiply.cep, &add.cep})
            (*enable)(moving_);
    }

    /// The pipeline starts once the RAM is full, and stands still while the port takes no data.
    void connect() {
        sample_ = rdata_.read().range(15, 0).to_uint();
        a_ = x_.read().to_uint();
        wdata_ = y_.read().range(31, 0).to_uint();
        moving_ = loaded_ && (!wvalid_ || wready_) && fetched_ < samples + latency;
    }

    void step() {
        if (arready_) arvalid_ = false;
        if (awready_) awvalid_ = false;
        if (rvalid_) write_address_ = write_address_.read() + word_bits;
        loaded_ = write_address_.read() == std::uint64_t{samples} * word_bits;
        if (moving_) {
            const unsigned fetched = fetched_ + 1;
            fetched_ = fetched;
            read_address_ = read_address_.read() + word_bits;
            wvalid_ = fetched >= latency && fetched < samples + latency;
            wlast_ = fetched == samples + latency - 1;
        }
        if (bvalid_) sc_core::sc_pause();
    }

    fpga::Wire<1> arvalid_{"arvalid", true}, arready_, rvalid_;
    fpga::Wire<1> awvalid_{"awvalid", true}, awready_, wvalid_, wready_, wlast_, bvalid_;
    fpga::Wire<64> rdata_, wdata_;
    fpga::Wire<1> loaded_, moving_;
    sc_core::sc_signal<unsigned> fetched_;
    fpga::Wire<14> write_address_, read_address_;
    fpga::Wire<16> sample_, x_;
    fpga::Wire<30> a_;
    fpga::Wire<48> product_, y_;
};

}  // namespace example
