#include "tuner/npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>
#include <utility>

#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"

namespace acl_tune {
namespace {

using Bytes = std::vector<std::byte>;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 65535;
constexpr std::size_t kMaxNpyRank = 32;

struct Header {
  char kind = 'f';
  std::int64_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;

  [[nodiscard]] std::string type() const { return fmt::format("{}{}", kind, item_bytes); }
};

/// NumPy's name for the type, such as float32.
std::string type_name(const Header& header) {
  if (header.kind == 'b') return "bool";
  const char* integer = header.kind == 'i' ? "int" : "uint";
  const char* real = header.kind == 'f' ? "float" : "complex";
  return fmt::format("{}{}", header.kind == 'i' || header.kind == 'u' ? integer : real,
                     8 * header.item_bytes);
}

Header header_for(const Tensor& tensor) {
  const TypeInfo& type = info(tensor.dtype);
  const char integer = type.is_signed ? 'i' : 'u';
  return {.kind = type.is_float ? 'f' : integer, .item_bytes = type.bytes, .shape = tensor.shape};
}

/// Reads the Python dictionary that describes the array.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    Header header;
    unsigned seen = 0;
    expect("{");
    list("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        read_type(header);
        seen |= 1U;
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        if (!header.fortran_order) expect("False");
        seen |= 2U;
      } else if (key == "shape") {
        header.shape = shape();
        seen |= 4U;
      } else {
        reject("its header has the unknown key '{}'", key.substr(0, 40));
      }
    });
    if (seen != 7U) reject("its header lacks one of 'descr', 'fortran_order' and 'shape'");
    return header;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) reject("its header is damaged: expected '{}'", token);
  }

  template <typename ReadItem>
  void list(std::string_view closer, ReadItem read_item) {
    while (!take(closer)) {
      read_item();
      if (!take(",")) return expect(closer);
    }
  }

  std::string_view quoted() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void read_type(Header& header) {
    if (take("[")) reject("holds a structured array; only plain numbers can be read");
    const std::string_view whole = quoted();
    std::string_view text = whole;
    header.big_endian = text.starts_with('>');
    if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
    for (const std::string_view known :
         {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"}) {
      if (text != known) continue;
      header.kind = text[0];
      std::from_chars(text.data() + 1, text.data() + text.size(), header.item_bytes);
      return;
    }
    reject("holds the type '{}'; only plain numbers can be read", whole.substr(0, 40));
  }

  Shape shape() {
    Shape extents;
    expect("(");
    list(")", [&] {
      std::int64_t extent = -1;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0 || extents.size() == kMaxNpyRank) reject("its header is damaged: the shape is invalid");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");  // As Python 2 wrote long integers.
      extents.push_back(extent);
    });
    return extents;
  }

  std::string_view rest_;
};

std::string read_text(std::istream& stream, std::size_t count) {
  std::string text(count, '\0');
  if (!stream.read(text.data(), std::ssize(text))) reject("is cut short inside its header");
  return text;
}

Header read_header(std::istream& stream) {
  std::string magic(kMagic.size(), '\0');
  stream.read(magic.data(), std::ssize(magic));
  if (stream.bad()) reject("cannot be read: {}", std::generic_category().message(errno));
  if (magic.starts_with("PK")) reject("is a .npz archive; save the one array with numpy.save");
  if (magic != kMagic) reject("is not a .npy file");
  const int version = static_cast<unsigned char>(read_text(stream, 2)[0]);
  if (version < 1 || version > 3) reject("is a .npy file of version {}; 1 to 3 can be read", version);

  std::size_t length = 0;
  read_text(stream, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > kMaxHeaderBytes) reject("its header is too long: the limit is {} bytes", kMaxHeaderBytes);
  return HeaderParser(read_text(stream, length)).parse();
}

/// Grows with what the stream really holds, so that a lying header allocates nothing.
Bytes read_data(std::istream& stream, const Header& header, std::int64_t file_bytes) {
  std::int64_t total = header.item_bytes;
  for (const std::int64_t extent : header.shape) {
    if (__builtin_mul_overflow(total, extent, &total))
      reject("its shape {} is too large", to_text(header.shape));
  }
  Bytes data;
  data.reserve(static_cast<std::size_t>(std::min(file_bytes, total)));
  while (std::ssize(data) < total) {
    const std::int64_t done = std::ssize(data);
    const std::int64_t count = std::min<std::int64_t>(total - done, 1 << 20);
    data.resize(static_cast<std::size_t>(done + count));
    if (!stream.read(reinterpret_cast<char*>(data.data() + done), count)) {
      reject("is cut short: {} {} takes {} bytes, but it holds {}", type_name(header), to_text(header.shape),
             total, done + stream.gcount());
    }
  }
  if (stream.peek() != std::istream::traits_type::eof()) reject("has more bytes than its header describes");
  return data;
}

Bytes to_row_major(const Bytes& data, const Header& header) {
  const Shape strides = dense_strides(header.shape);
  Bytes result(data.size());
  Shape index(strides.size());
  std::int64_t target = 0;
  for (auto source = data.begin(); source != data.end(); source += header.item_bytes) {
    std::copy_n(source, header.item_bytes, result.begin() + target * header.item_bytes);
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      target += strides[axis];
      if (++index[axis] < header.shape[axis]) break;
      target -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return result;
}

Bytes in_native_order(Bytes data, const Header& header) {
  if (header.big_endian) {
    const std::int64_t word = header.item_bytes / (header.kind == 'c' ? 2 : 1);
    for (auto at = data.begin(); at != data.end(); at += word) std::reverse(at, at + word);
  }
  if (header.fortran_order && !data.empty()) return to_row_major(data, header);
  return data;
}

Shape without_leading_ones(const Shape& shape) {
  return {std::ranges::find_if(shape, [](std::int64_t extent) { return extent != 1; }), shape.end()};
}

void check_fit(const Header& found, const Tensor& tensor, std::string_view label) {
  const Header wanted = header_for(tensor);
  const bool pairs = found.type() == "c8" && tensor.dtype == DataType::f32;
  if (!pairs && found.type() != wanted.type()) {
    reject("holds {}, but {} has the dtype {}, which is stored as {}", type_name(found), label,
           info(tensor.dtype).name, type_name(wanted));
  }
  Shape shape = found.shape;
  if (pairs) shape.push_back(2);
  if (without_leading_ones(shape) != without_leading_ones(tensor.shape)) {
    reject("has the shape {}, but {} has the shape {}", to_text(shape), label, to_text(tensor.shape));
  }
}

template <typename Check>
NpyArray read_checked(const std::filesystem::path& path, Check check) {
  try {
    std::ifstream stream(path, std::ios::binary);
    if (!stream) reject("cannot be read: {}", std::generic_category().message(errno));
    const Header header = read_header(stream);
    check(header);
    const bool sized = std::filesystem::is_regular_file(path);
    const auto file_bytes = static_cast<std::int64_t>(sized ? std::filesystem::file_size(path) : 0);
    return {header.type(), header.shape, in_native_order(read_data(stream, header, file_bytes), header)};
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", path.string(), error.what());
  }
}

}  // namespace

NpyArray read_npy(const std::filesystem::path& path) {
  return read_checked(path, [](const Header& /*header*/) {});
}

Bytes read_npy(const std::filesystem::path& path, const Tensor& tensor, std::string_view label) {
  return read_checked(path, [&](const Header& header) { check_fit(header, tensor, label); }).elements;
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor, std::span<const std::byte> elements) {
  const Header header = header_for(tensor);
  if (std::ssize(elements) != element_count(tensor.shape) * header.item_bytes) {
    fail(Code::internal, "{}: {} bytes do not fill the shape {}", path.string(), elements.size(),
         to_text(tensor.shape));
  }
  const std::string extents = to_text(tensor.shape);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 header.item_bytes == 1 ? '|' : '<', header.type(),
                                 extents.substr(1, extents.size() - 2), tensor.shape.size() == 1 ? "," : "");
  constexpr std::int64_t kPreambleBytes = 10;  // The magic string, the version and the length.
  const std::int64_t length = round_up(kPreambleBytes + std::ssize(text) + 1, 64) - kPreambleBytes;
  text.resize(static_cast<std::size_t>(length - 1), ' ');
  const std::string version_and_length = {1, 0, static_cast<char>(length), static_cast<char>(length >> 8)};
  write_file(path, {kMagic,
                    version_and_length,
                    text,
                    "\n",
                    {reinterpret_cast<const char*>(elements.data()), elements.size()}});
}

}  // namespace acl_tune
