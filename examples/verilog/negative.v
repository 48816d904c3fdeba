// Turns a stream of grey pixels into their negative.
module negative (
    input aclk,
    input aresetn,

    input [7:0] s_axis_tdata,
    input s_axis_tlast,
    input s_axis_tvalid,
    output s_axis_tready,

    output reg [7:0] m_axis_tdata,
    output reg m_axis_tlast,
    output reg m_axis_tvalid,
    input m_axis_tready
);
    assign s_axis_tready = m_axis_tready || !m_axis_tvalid;

    always @(posedge aclk) begin
        if (s_axis_tready) {m_axis_tvalid, m_axis_tlast, m_axis_tdata} <= {s_axis_tvalid, s_axis_tlast, ~s_axis_tdata};
        if (!aresetn) m_axis_tvalid <= 0;
    end
endmodule
