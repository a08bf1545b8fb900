#include "tuner/npy.hpp"

#include <fmt/core.h>

#include "tests/formats/checks.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace acl_tune::test {
namespace {

using namespace std::string_literals;

std::string npy(std::string_view dictionary, std::string_view data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  return fmt::format("\x93NUMPY{}{}{}{}{}", version, '\0', length, dictionary, data);
}

std::string array(std::string_view type, std::string_view shape, std::string_view data) {
  return npy(fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape), data);
}

class Npy : public testing::Test {
 protected:
  std::string read(std::string_view file, const Tensor& tensor) {
    const std::vector<std::byte> bytes = read_npy(folder_.write("x.npy", file), tensor, "inputs[1]");
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  std::string complaint(std::string_view file, const Tensor& tensor = {{2}, DataType::s16}) {
    return error_message([&] { read(file, tensor); });
  }

  TempFolder folder_;
};

TEST_F(Npy, WritesWhatNumPyWrites) {
  const std::string data = "aabbcc";
  write_npy(folder_ / "y.npy", {{3}, DataType::f16}, std::as_bytes(std::span(data)));
  EXPECT_EQ(folder_.read("y.npy"),
            npy(fmt::format("{:117}\n", "{'descr': '<f2', 'fortran_order': False, 'shape': (3,), }"), data));
  write_npy(folder_ / "y.npy", {{2, 3}, DataType::qasymm8_signed}, std::as_bytes(std::span(data)));
  EXPECT_TRUE(mentions(folder_.read("y.npy"), "'|i1'"));
  const NpyArray back = read_npy(folder_ / "y.npy");
  EXPECT_EQ(back.type, "i1");
  EXPECT_EQ(back.shape, (Shape{2, 3}));
}

TEST_F(Npy, ReadsEveryVersionAndSpelling) {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file = npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"<i2"})", "abcd", version);
    EXPECT_EQ(read(file, {{2}, DataType::qsymm16}), "abcd");
  }
  EXPECT_EQ(read(array("|u1", "()", "a"), {{1}, DataType::qasymm8}), "a");
  EXPECT_EQ(read(array("<c8", "(1,)", "realimag"), {{1, 2}, DataType::f32}), "realimag");
}

TEST_F(Npy, ConvertsByteOrderAndFortranOrder) {
  EXPECT_EQ(read(array(">i2", "(2,)", "abcd"), {{2}, DataType::s16}), "badc");
  EXPECT_EQ(read(array(">c8", "(1,)", "realimag"), {{1, 2}, DataType::f32}), "laergami");
  const std::string file = npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2)}", "agciekbhdjfl");
  EXPECT_EQ(read(file, {{2, 3, 2}, DataType::u8}), "abcdefghijkl");
}

TEST_F(Npy, NamesAMismatch) {
  EXPECT_TRUE(mentions(complaint(array("<f8", "(2,)", ""), {{2}, DataType::f32}),
                       "x.npy: holds float64, but inputs[1] has the dtype f32, which is stored as float32"));
  EXPECT_TRUE(mentions(complaint(array("|u1", "(3, 2)", "abcdef"), {{2, 3}, DataType::u8}),
                       "x.npy: has the shape [3, 2], but inputs[1] has the shape [2, 3]"));
  EXPECT_TRUE(mentions(complaint(array("<i2", "(2,)", "abc")),
                       "is cut short: int16 [2] takes 4 bytes, but it holds 3"));
  EXPECT_TRUE(mentions(complaint(array("<i2", "(2,)", "abcde")), "more bytes"));
}

TEST_F(Npy, NamesWhatElseAFileIs) {
  EXPECT_TRUE(mentions(complaint(""), "is not a .npy file"));
  EXPECT_TRUE(mentions(complaint("PK\3\4......"), ".npz"));
  EXPECT_TRUE(mentions(complaint(array("|O", "(2,)", "")), "the type '|O'"));
  EXPECT_TRUE(mentions(complaint(npy("{'descr': [('a', '<i2')]}", "")), "structured"));
  EXPECT_TRUE(mentions(complaint(npy("{'descr': '<i2'}", "")), "lacks"));
  EXPECT_TRUE(mentions(complaint(npy("{}", "", 4)), "version 4"));
  EXPECT_TRUE(
      mentions(error_message([&] { read_npy(folder_ / "absent.npy"); }), "absent.npy: cannot be read"));
  EXPECT_TRUE(mentions(error_message([&] { read_npy(folder_.path()); }), "Is a directory"));
}

TEST_F(Npy, ALyingHeaderAllocatesNothing) {
  const auto complaint_about = [&](const std::string& file) {
    return error_message([&] { read_npy(folder_.write("x.npy", file)); });
  };
  EXPECT_TRUE(mentions(complaint_about(array("<f4", "(1000000000000000,)", "abcd")), "is cut short"));
  EXPECT_TRUE(mentions(complaint_about(array("<f4", "(4294967296, 4294967296)", "")), "too large"));
  EXPECT_TRUE(mentions(complaint_about("\x93NUMPY\2\0\xff\xff\xff\xff"s), "header is too long"));
}

TEST_F(Npy, SurvivesDamage) {
  int accepted = 0;
  const std::string sample =
      npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }     \n", "aabbccddeeff");
  for_each_mutation(sample, 3000, [&](const std::string& file) {
    const std::string message = error_message([&] {
      const NpyArray result = read_npy(folder_.write("x.npy", file));
      EXPECT_EQ(std::ssize(result.elements), element_count(result.shape) * std::stoi(result.type.substr(1)));
      ++accepted;
    });
    EXPECT_TRUE(message.find("x.npy: ") != std::string::npos || message == "(nothing was thrown)") << message;
  });
  EXPECT_GT(accepted, 20);
}

}  // namespace
}  // namespace acl_tune::test
