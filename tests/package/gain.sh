# shellcheck shell=bash
# Builds examples/gain as an outside project, and checks what it gives.

# build_gain PROJECT STANDARD SETTING...
build_gain() {
    local project=$1 standard=$2 output
    shift 2
    quietly cmake -S "$project" -B outside "-DCMAKE_CXX_STANDARD=$standard" -DCMAKE_CXX_EXTENSIONS=OFF \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
    quietly cmake --build outside --parallel 1
    expect "$(jq -r '.[].command | select(test("/gain.dir/"))' outside/compile_commands.json)" \
        ".* -std=c\+\+$standard .*"

    rm -f gain.vcd
    output=$(SC_COPYRIGHT_MESSAGE=DISABLE "$(find outside -type f -name gain)") || fail "$output"
    expect "$output" '64 of 64 results are right, .*'
    expect "$output" 'axi.read_bytes 256'
    expect "$output" 'axi.write_bytes 256'
    expect "$output" 'bram.writes 64'
    expect "$output" 'dsp.operations 138' # 64 samples and 5 stages, in two slices
    expect "$output" 'dsp 0\.0+[1-9].* W'
    expect "$output" 'total 2\.[0-9]+ W, assumed'
    quietly vcd2fst gain.vcd gain.fst
    expect "$(fst2vcd gain.fst)" 'b0*11001001101011 .*' # the last result, 3 * 63 * 63 + 1000
}
