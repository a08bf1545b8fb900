#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace acl_tune::cli {

/// Columns as wide as their widest cell.
class Table {
 public:
  /// A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);

  /// Missing cells are empty. Control characters are shown as spaces.
  void add_row(std::vector<std::string> cells);
  [[nodiscard]] std::string text() const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

/// Keeps standard output for results alone. From its construction on, whatever else the process prints
/// there, such as a driver's chatter, goes to standard error.
class Results {
 public:
  Results();
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results();

  void print(std::string_view text) const;

 private:
  int descriptor_;
};

/// Messages on standard error, below which a terminal also shows one line that is kept up to date.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// What is going on just now. A log file gets it only if nothing was said for a while.
  void status(std::string_view text);
  void message(std::string_view text);
  void clear();

 private:
  bool terminal_;
  bool status_shown_ = false;
  std::chrono::steady_clock::time_point last_message_ = std::chrono::steady_clock::now();
};

/// Such as "1 case" or "3 cases".
std::string counted(std::size_t count, std::string_view noun);

/// Three significant digits or more, and no exponent.
std::string rounded(double value);

}  // namespace acl_tune::cli
