// Written by scripts/fit_math.py. Coefficients start with the constant term; errors are before their rounding.
#pragma once

#if REAL_BITS == 32

// Constants as sums. Any exponent times the first part of these two is exact.
// Their parts have one sign, so that an infinite exponent times them sums to an infinity.
static constant float kLn2Parts[] = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
static constant float kLog10Of2Parts[] = {0x1.344p-2f, 0x1.3509f6p-18f};
static constant float kTwoOverLn2Parts[] = {0x1.715476p+1f, 0x1.4ae0cp-25f};
// Every part is positive, so that range reduction keeps the sign of zero.
static constant float kPiParts[] = {0x1.921fb4p+1f, 0x1.4442dp-23f, 0x1.846988p-47f};

// e^x = 1 + x P(x). Fitted on [-0.3466, 0.3466] to a relative error of 9.2e-08.
static constant float kExp[] = {0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6ap-3f, 0x1.573a88p-5f, 0x1.0fa856p-7f};

// 2^x = 1 + x P(x). Fitted on [-0.5001, 0.5001] to a relative error of 9.2e-08.
static constant float kExp2[] = {0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b754p-5f, 0x1.3ceab8p-7f, 0x1.5bba42p-10f};

// 10^x = 1 + x P(x). Fitted on [-0.1505, 0.1505] to a relative error of 2.0e-09.
static constant float kExp10[] = {0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f,
                                  0x1.2bd9d6p+0f, 0x1.158474p-1f, 0x1.a68bdap-3f};

// 2^x = 1 + x P(x). Fitted on [-0.5001, 0.5001] to a relative error of 2.0e-09.
static constant float kPowExp2[] = {0x1.62e43p-1f,  0x1.ebfbdcp-3f,  0x1.c6aee8p-5f,
                                    0x1.3b2d4ep-7f, 0x1.5f3e7ep-10f, 0x1.41fba4p-13f};

// e^x - 1 = x + x^2 P(x). Fitted on [-0.3467, 0.3467] to a relative error of 1.3e-08.
static constant float kExpm1[] = {0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.12279cp-7f, 0x1.6bec12p-10f};

// sinh x = x + x^3 P(x^2). Fitted on [0, 1] to a relative error of 2.4e-08.
static constant float kSinh[] = {0x1.555598p-3f, 0x1.10f77cp-7f, 0x1.ab3c5ep-13f};

// log(1 + x) = x + x^2 P(x). Fitted on [-0.2929, 0.4143] to a relative error of 3.0e-08.
static constant float kLog[] = {-0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.000496p-2f, 0x1.98d298p-3f,
                                -0x1.535dbap-3f, 0x1.318798p-3f, -0x1.25012cp-3f, 0x1.65aedcp-4f};

// log2((1 + x) / (1 - x)) = (2 / ln 2) x + x^3 P(x^2). Fitted on [0, 0.02945] to a relative error of 8.0e-10.
static constant float kPowLog2[] = {0x1.ec70d2p-1f, 0x1.274c56p-1f, 0x1.b94bap-2f};

// sin x = x + x^3 P(x^2). Fitted on [0, 2.772] to a relative error of 1.1e-08.
static constant float kSin[] = {-0x1.555546p-3f, 0x1.110ddep-7f, -0x1.9f42eap-13f, 0x1.5b438p-19f};

// sin x = x + x^3 P(x^2). Fitted on [0, 0.6889] to a relative error of 5.9e-09.
static constant float kShortSin[] = {-0x1.55553ep-3f, 0x1.1104cap-7f, -0x1.9877d2p-13f};

// cos x = 1 + x^2 P(x^2). Fitted on [0, 0.6889] to a relative error of 6.1e-08.
static constant float kShortCos[] = {-0x1.ffff94p-2f, 0x1.5538b6p-5f, -0x1.636114p-10f};

// x^2 cot x = x + x^3 P(x^2). Fitted on [0, 0.6889] to a relative error of 1.0e-08.
static constant float kCot[] = {-0x1.555538p-2f, -0x1.6c2ffp-6f, -0x1.121a0cp-9f, -0x1.08f6ap-12f};

// asin x = x + x^3 P(x^2). Fitted on [0, 0.25] to a relative error of 4.8e-09.
static constant float kAsin[] = {0x1.5555c8p-3f, 0x1.3301e6p-4f, 0x1.747e32p-5f, 0x1.8c292p-6f, 0x1.596c66p-5f};

// atan x = x + x^3 P(x^2). Fitted on [0, 1] to a relative error of 1.7e-08.
static constant float kAtan[] = {-0x1.5554dcp-2f, 0x1.9978f4p-3f, -0x1.230ae2p-3f, 0x1.b4e154p-4f,
                                 -0x1.355708p-4f, 0x1.61fe8ap-5f, -0x1.0c2cdep-6f, 0x1.7ed3acp-9f};

// erf x / x, in x^2. Fitted on [0, 15.37] to a relative error of 1.9e-08.
static constant float kErf[] = {0x1.20dd74p+0f, 0x1.85f4b6p-3f,  0x1.b01e8ep-5f,
                                0x1.ed9388p-9f, 0x1.2ab8fep-12f, 0x1.1327eap-19f};
static constant float kErfDenominator[] = {0x1p+0f,        0x1.01105p-1f,   0x1.d364cep-4f,
                                           0x1.ea8418p-7f, 0x1.30c192p-10f, 0x1.3f8922p-15f};

// e^(x^2) erfc x. Fitted on [0, 10.1] to a relative error of 6.0e-09.
static constant float kErfc[] = {0x1p+0f, 0x1.3c8862p+0f, 0x1.757afep-1f, 0x1.d3411ep-3f, 0x1.0ab01cp-5f};
static constant float kErfcDenominator[] = {0x1p+0f,        0x1.2eb2eep+1f, 0x1.32eda6p+1f,
                                            0x1.524312p+0f, 0x1.9e1ef8p-2f, 0x1.d8afaap-5f};

#else

// Constants as sums. Any exponent times the first part of these two is exact.
// Their parts have one sign, so that an infinite exponent times them sums to an infinity.
static constant double kLn2Parts[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
static constant double kLog10Of2Parts[] = {0x1.34413509f78p-2, 0x1.fef311f12b358p-46};
static constant double kTwoOverLn2Parts[] = {0x1.71547652b82fep+1, 0x1.777d0ffda0d24p-55};
static constant double kTwoThirdsOverLn2Parts[] = {0x1.ec709dc3a03fdp-1, 0x1.d27f05548af0cp-55};
// Every part is positive, so that range reduction keeps the sign of zero.
static constant double kPiParts[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106};

// e^x = 1 + x P(x). Fitted on [-0.3466, 0.3466] to a relative error of 3.4e-18.
static constant double kExp[] = {0x1p+0,
                                 0x1.000000000000bp-1,
                                 0x1.55555555554b3p-3,
                                 0x1.555555555015fp-5,
                                 0x1.111111112f9p-7,
                                 0x1.6c16c18566032p-10,
                                 0x1.a01a01119f38p-13,
                                 0x1.a019973e01fa4p-16,
                                 0x1.71df49022a32ep-19,
                                 0x1.28afb31950181p-22,
                                 0x1.ad595f7ea66bp-26};

// 2^x = 1 + x P(x). Fitted on [-0.5001, 0.5001] to a relative error of 3.4e-18.
static constant double kExp2[] = {0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049fe7p-5,
                                  0x1.3b2ab6fba00f1p-7,  0x1.5d87fe78cd7c2p-10, 0x1.4309130ee125ep-13,
                                  0x1.ffcbfba94bc5dp-17, 0x1.62bfc787bb176p-20, 0x1.b5267d222842ap-24,
                                  0x1.e61b76046653p-28,  0x1.e79b96b2ff6e5p-32};

// 10^x = 1 + x P(x). Fitted on [-0.1505, 0.1505] to a relative error of 3.4e-18.
static constant double kExp10[] = {0x1.26bb1bbb55516p+1,  0x1.53524c73cea77p+1, 0x1.0470591de2c29p+1,
                                   0x1.2bd7609fd4f03p+0,  0x1.1429ffd1f3aeep-1, 0x1.a7ed70a1f4ad7p-3,
                                   0x1.16e4df63b442bp-4,  0x1.41165e486a0fdp-6, 0x1.4898b4d5a1833p-8,
                                   0x1.2f7482c9e5216p-10, 0x1.f99577f027795p-13};

// 2^x = 1 + x P(x). Fitted on [-0.5001, 0.5001] to a relative error of 3.4e-18.
static constant double kPowExp2[] = {0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049fe7p-5,
                                     0x1.3b2ab6fba00f1p-7,  0x1.5d87fe78cd7c2p-10, 0x1.4309130ee125ep-13,
                                     0x1.ffcbfba94bc5dp-17, 0x1.62bfc787bb176p-20, 0x1.b5267d222842ap-24,
                                     0x1.e61b76046653p-28,  0x1.e79b96b2ff6e5p-32};

// e^x - 1 = x + x^2 P(x). Fitted on [-0.3467, 0.3467] to a relative error of 2.6e-19.
static constant double kExpm1[] = {0x1p-1,
                                   0x1.5555555555559p-3,
                                   0x1.555555555553fp-5,
                                   0x1.111111110f6cdp-7,
                                   0x1.6c16c16c1f097p-10,
                                   0x1.a01a01afd9dc3p-13,
                                   0x1.a01a017bbe6ccp-16,
                                   0x1.71ddf86dde1b3p-19,
                                   0x1.27e53637d5644p-22,
                                   0x1.af5e953fa3682p-26,
                                   0x1.1ee881b3ad03fp-29};

// sinh x = x + x^3 P(x^2). Fitted on [0, 1] to a relative error of 8.7e-20.
static constant double kSinh[] = {0x1.5555555555556p-3,  0x1.11111111110a6p-7,  0x1.a01a01a0289a1p-13,
                                  0x1.71de3a465af08p-19, 0x1.ae64671b3c5f2p-26, 0x1.611a56104e4fep-33,
                                  0x1.b4c75e860f2fp-41};

// log((1 + x) / (1 - x)) = 2x + x^3 P(x^2). Fitted on [0, 0.02945] to a relative error of 1.2e-18.
static constant double kLog[] = {0x1.5555555555592p-1, 0x1.999999997fe27p-2, 0x1.24924941ec6dep-2, 0x1.c71c520c1f685p-3,
                                 0x1.74663e8baea4fp-3, 0x1.39a1bf225dab3p-3, 0x1.2f0565f5da929p-3};

// log2((1 + x) / (1 - x)) - (2 / ln 2) x^3 / 3 = (2 / ln 2) x + x^5 P(x^2). Fitted on [0, 0.02945] to a relative error
// of 1.1e-20.
static constant double kPowLog2[] = {0x1.2776c50ef9d24p-1, 0x1.a61762a75977dp-2, 0x1.484b1421a20b9p-2,
                                     0x1.0c9a63d38aa78p-2, 0x1.c69f8d4b4c286p-3, 0x1.87b0a4963152bp-3,
                                     0x1.85ea357314942p-3};

// sin x = x + x^3 P(x^2). Fitted on [0, 2.468] to a relative error of 2.8e-19.
static constant double kSin[] = {-0x1.5555555555555p-3,  0x1.11111111110c1p-7,   -0x1.a01a01a01489bp-13,
                                 0x1.71de3a5286d56p-19,  -0x1.ae6454cae477fp-26, 0x1.6123cb0b4973p-33,
                                 -0x1.ae4315a84a98ap-41, 0x1.8828c7eae855ap-49};

// sin x = x + x^3 P(x^2). Fitted on [0, 0.6178] to a relative error of 3.7e-18.
static constant double kShortSin[] = {-0x1.5555555555548p-3, 0x1.111111110f79ep-7,   -0x1.a01a019bf77b3p-13,
                                      0x1.71de35620989p-19,  -0x1.ae5e55e4dca87p-26, 0x1.5d8e6cb9a0ce4p-33};

// cos x = 1 + x^2 P(x^2). Fitted on [0, 0.6178] to a relative error of 3.9e-20.
static constant double kShortCos[] = {-0x1p-1,
                                      0x1.5555555555539p-5,
                                      -0x1.6c16c16c13b45p-10,
                                      0x1.a01a019b259dep-16,
                                      -0x1.27e4f7264dcdcp-22,
                                      0x1.1ee9697d46d5cp-29,
                                      -0x1.8f73a1542e0ffp-37};

// x^2 cot x = x + x^3 P(x^2). Fitted on [0, 0.6178] to a relative error of 6.0e-18.
static constant double kCot[] = {-0x1.555555555556bp-2,  -0x1.6c16c16c11696p-6,  -0x1.1566abc3b8441p-9,
                                 -0x1.bbd776c027219p-13, -0x1.66a969b70423ap-16, -0x1.2272c2d9549b7p-19,
                                 -0x1.d8c37d77fdfe3p-23, -0x1.693d769b67a0bp-26, -0x1.aa76ca59a9101p-29};

// asin x = x + x^3 P(x^2). Fitted on [0, 0.25] to a relative error of 1.5e-17.
static constant double kAsin[] = {0x1.555555555539p-3,  0x1.333333336e7c5p-4,  0x1.6db6db427c836p-5,
                                  0x1.f1c72c386add8p-6, 0x1.6e89f44b54f12p-6,  0x1.1c6be11556873p-6,
                                  0x1.c6fdcb82533e9p-7, 0x1.8ec2c2b1260c7p-7,  0x1.abd1268fb3109p-8,
                                  0x1.3ff3872749d5ep-6, -0x1.09d17be056b23p-6, 0x1.056ce0f5019f1p-5};

// atan x = x + x^3 P(x^2). Fitted on [0, 1] to a relative error of 4.6e-18.
static constant double kAtan[] = {
    -0x1.5555555555526p-2, 0x1.9999999995555p-3,  -0x1.249249237e4f1p-3, 0x1.c71c717f9d862p-4,   -0x1.745d11ab8110ap-4,
    0x1.3b13667bccfd8p-4,  -0x1.110e5047787b7p-4, 0x1.e1bb9ce5c64a4p-5,  -0x1.ae5e4b553941bp-5,  0x1.82da59cee3e34p-5,
    -0x1.59a2c670ad329p-5, 0x1.2c2bfc48f634ap-5,  -0x1.e9f2cfaa052e2p-6, 0x1.683431f732e8p-6,    -0x1.c7801b724bfa9p-7,
    0x1.d7a38743c8282p-8,  -0x1.7a23e02097d2ep-9, 0x1.b3dcc4715dedp-11,  -0x1.3f1ccc3f537c5p-13, 0x1.bbc57e62ad982p-17};

// erf x / x, in x^2. Fitted on [0, 1] to a relative error of 7.3e-18.
static constant double kErf[] = {0x1.20dd750429b6dp+0,   -0x1.812746b0379bdp-2,  0x1.ce2f21a040d16p-4,
                                 -0x1.b82ce311fa935p-6,  0x1.565bccf92b186p-8,   -0x1.c02db03dd38f9p-11,
                                 0x1.f9a2baa8b3008p-14,  -0x1.f4ca4d6b9a17fp-17, 0x1.b97fd3c0617e8p-20,
                                 -0x1.5c07269bc3677p-23, 0x1.d71b0eb5a4d47p-27,  -0x1.abae4d66155abp-31};

// e^(x^2) erfc x. Fitted on [0, 27.3] to a relative error of 5.2e-17.
static constant double kErfc[] = {0x1p+0,
                                  0x1.1859785b99a89p+1,
                                  0x1.2fc5014cecb88p+1,
                                  0x1.a23854a257c2dp+0,
                                  0x1.8f2e172dacbabp-1,
                                  0x1.10cd6ba5250bcp-2,
                                  0x1.0af142ae43fe9p-4,
                                  0x1.69e04236672c2p-7,
                                  0x1.36b0921610ac7p-10,
                                  0x1.05271ef634f4bp-14};
static constant double kErfcDenominator[] = {0x1p+0,
                                             0x1.a8c832ddae82bp+1,
                                             0x1.478ad8c25124fp+2,
                                             0x1.35e670ff46a2dp+2,
                                             0x1.8f9f9dd84eb13p+1,
                                             0x1.7047ea37b2989p+0,
                                             0x1.ed7ec65e02cf8p-2,
                                             0x1.dd7201bafd9aep-4,
                                             0x1.419bbb757966ap-6,
                                             0x1.13577351b9e2fp-9,
                                             0x1.cee19dd796e55p-14};

// 1 / gamma(1 + x) = 1 + x P(x). Fitted on [-0.5, 0.5] to a relative error of 1.0e-18.
static constant double kGamma[] = {
    0x1.2788cfc6fb619p-1,   -0x1.4fcf4026afa2ep-1,  -0x1.5815e8fa2706ep-5,  0x1.5512320b43f8ep-3,
    -0x1.59af103c333e1p-5,  -0x1.3b4af2847be29p-7,  0x1.d919c52728b7ep-8,   -0x1.317112d2db32p-10,
    -0x1.c364fcd8377dbp-13, 0x1.0c8a7a292007fp-13,  -0x1.51cef8410de34p-16, -0x1.4fb09249315ap-20,
    0x1.30458a8ee60a2p-20,  -0x1.b95bc9939d9f8p-23, 0x1.53c8f7d3ae9c1p-28,  0x1.53abcd8fd788ap-28};

// log gamma y = (y - 1/2) log y - y + log(2 pi) / 2 + P(1 / y^2) / y. Fitted on [0, 0.003906] to a relative error
// of 1.0e-19.
static constant double kStirling[] = {0x1.5555555555554p-4, -0x1.6c16c16be2c8ep-9, 0x1.a019fd1092b3p-11,
                                      -0x1.3809092a98f67p-11, 0x1.aec45995892aep-11};

// 1 / (2 pi) in fixed point, most significant word first. The point comes after the second word.
static constant ulong kTurnsPerRadian[] = {
    0x0000000000000000, 0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121,
    0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e, 0xc7fe25fff7816603, 0xfbcbc462d6829b47,
    0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742,
    0x1580cc11bf1edaea};

#endif
