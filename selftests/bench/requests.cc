// SPDX-License-Identifier: GPL-2.0-only
/* requests COUNT: format, parse and tally requests, through the C++ library's templates. */
#include <cstdlib>
#include <map>
#include <regex>
#include <sstream>

#define noipa __attribute__((noipa))

namespace shop {

noipa std::string format(long number)
{
	std::ostringstream line;

	line << "GET /item/" << number * 7919 % 100003 << "?q=" << number;
	return line.str();
}

noipa std::string parse(const std::string &line)
{
	static const std::regex request("(GET|POST) /([a-z]+)/([0-9]+)\\?(.*)");
	std::smatch parts;

	return std::regex_match(line, parts, request) ? parts.str(3) : "";
}

}

int main(int argc, char **argv)
{
	std::map<std::string, long> hits;

	for (long left = argc > 1 ? strtol(argv[1], nullptr, 10) : 1; left; left--)
		hits[shop::parse(shop::format(left))]++;
	return hits.empty();
}
