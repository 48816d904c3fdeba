// Reading an ELF file, such as a cubin. All here throws a std::out_of_range if the file is damaged.
#pragma once

#include <elf.h>

#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace slicebank::cudart {

/// Element `index` of those that start the text.
template <class Record>
Record record_in(std::string_view bytes, std::size_t index = 0) {
    bytes = bytes.substr(index * sizeof(Record));
    if (bytes.size() < sizeof(Record)) throw std::out_of_range("a record is cut short");
    Record record{};
    std::memcpy(&record, bytes.data(), sizeof record);
    return record;
}

/// Up to its null.
inline std::string_view string_at(std::string_view table, std::size_t offset, std::size_t most = -1UL) {
    const std::string_view rest = table.substr(offset, most);
    return rest.substr(0, rest.find('\0'));
}

struct Section {
    /// Its start only: in a damaged file, each could be as long as the file.
    std::string_view name;
    std::string_view contents;
    Elf64_Shdr header;
};

inline std::vector<Section> sections_of(std::string_view file) {
    constexpr std::size_t longest_name = 64;
    const auto start = record_in<Elf64_Ehdr>(file);
    std::vector<Section> sections;
    for (std::size_t index = 0; index < start.e_shnum; ++index) {
        const auto header = record_in<Elf64_Shdr>(file.substr(start.e_shoff), index);
        const bool is_stored = header.sh_type != SHT_NOBITS;
        sections.push_back({"", is_stored ? file.substr(header.sh_offset, header.sh_size) : "", header});
    }
    for (Section& section : sections)
        section.name =
            string_at(sections.at(start.e_shstrndx).contents, section.header.sh_name, longest_name);
    return sections;
}

}  // namespace slicebank::cudart
