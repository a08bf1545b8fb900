#include "tuner/search/search.hpp"
